#include <z3++.h>

int main() {
  z3::context context;
  const z3::expr x = context.int_const("x");
  z3::solver solver(context);
  solver.add(x % 4 == 0 && x % 2 == 1);
  return solver.check() == z3::unsat ? 0 : 1;
}

import tilelang.language as T

PRELUDE = r"""
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
extern "C" int act(int how) {
  printf("the kernel speaks, and reads %d\n", getchar());
  if (how == 1) *(volatile int*)8 = 0;
  if (how == 2) exit(7);
  if (how == 3) fclose(fopen("hanging", "w"));
  while (how == 3) pause();
  return 0;
}
"""


@T.prim_func
def misbehave(How: T.Tensor((1,), "int32")):
    with T.Kernel(1, prelude=PRELUDE):
        How[0] = T.call_extern("int32", "act", How[0])

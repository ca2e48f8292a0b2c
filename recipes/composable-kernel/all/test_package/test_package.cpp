// Its header takes these for granted.
#include <cstdio>
#include <type_traits>

#include <ck_tile/core/numeric/integral_constant.hpp>

int main() { return (ck_tile::number<64>{} * ck_tile::number<4>{}).value == 256 ? 0 : 1; }

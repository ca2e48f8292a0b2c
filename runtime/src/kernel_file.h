// Reads an exported kernel without running any of it. The dynamic loader trusts its input: it
// crashes on a truncated library, and runs the constructors of one that is no kernel.
#ifndef TILELANG_SRC_KERNEL_FILE_H_
#define TILELANG_SRC_KERNEL_FILE_H_

#include <string>
#include <vector>

namespace tilelang {

struct KernelFile {
  std::string bytes;
  std::vector<std::string> function_names;
  // The kinds of device module that it embeds, such as "cuda".
  std::vector<std::string> module_kinds;
};

KernelFile ReadKernelFile(const std::string& path);

}  // namespace tilelang

#endif  // TILELANG_SRC_KERNEL_FILE_H_

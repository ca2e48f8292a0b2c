// The folder that one connection's files are uploaded to.
#ifndef TILELANG_RPC_UPLOADS_H_
#define TILELANG_RPC_UPLOADS_H_

#include <cstdint>
#include <map>
#include <string>

#include "system.h"

namespace tilelang::rpc {

// A process of its own makes the folder, and removes it when this one is done with it or dies.
// So not even SIGKILL leaves it behind.
class PrivateFolder {
 public:
  PrivateFolder();
  ~PrivateFolder();

  const std::string& path() const { return path_; }

  // For a forked child, which must not delay the removal.
  void Disown() { lifeline_.Close(); }

 private:
  std::string path_;
  Descriptor lifeline_;
  pid_t keeper_;
};

// The files in it. A name is never a path, so none leads out of the folder.
class Uploads {
 public:
  Uploads(std::string folder, uint64_t limit) : folder_(std::move(folder)), limit_(limit) {}

  // Of a file that exists.
  std::string PathOf(const std::string& name) const;

  void Save(const std::string& name, std::string_view bytes);
  void Remove(const std::string& name);
  // With commas between them, as TVM's client expects.
  std::string Names() const;

 private:
  std::string folder_;
  uint64_t limit_;
  std::map<std::string, uint64_t> sizes_;
};

std::string PastUploadLimit(uint64_t limit);

}  // namespace tilelang::rpc

#endif  // TILELANG_RPC_UPLOADS_H_

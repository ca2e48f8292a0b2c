#include "uploads.h"

#include <fcntl.h>
#include <ftw.h>
#include <unistd.h>

#include <climits>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "../src/failure.h"

namespace tilelang::rpc {
namespace {

// Empty files take room too.
constexpr size_t kMostFiles = 1 << 16;

std::string MakeFolder() {
  const char* chosen = std::getenv("TMPDIR");
  const std::string parent = chosen != nullptr && *chosen != '\0' ? chosen : "/tmp";
  char resolved[PATH_MAX];
  if (realpath(parent.c_str(), resolved) != nullptr) {
    std::string path = Text(resolved, "/tilelang-rpc-XXXXXX");
    if (mkdtemp(path.data()) != nullptr) return path;
  }
  Fail("cannot make a folder for uploads in ", parent, ": ", std::strerror(errno), "; set TMPDIR to another");
}

void RemoveFolder(const std::string& path) {
  const auto remove_entry = [](const char* entry, const struct stat*, int, FTW*) {
    std::remove(entry);
    return 0;
  };
  // A worker that is being killed may yet add a file.
  for (int attempts = 100; attempts > 0; --attempts) {
    nftw(path.c_str(), remove_entry, 16, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
    if (access(path.c_str(), F_OK) != 0) return;
    usleep(10'000);
  }
  Log("cannot remove " + path);
}

// Tells the owner the folder's path, or why there is none.
int KeepFolder(const Descriptor& owner) {
  setsid();
  for (const int ending : {SIGHUP, SIGINT, SIGQUIT, SIGTERM}) std::signal(ending, SIG_IGN);
  std::string path;
  try {
    path = MakeFolder();
  } catch (const std::runtime_error& error) {
    owner.Write(error.what());
    return 1;
  }
  owner.Write(path + '\0');
  char never_sent;
  owner.Read(&never_sent, 1);
  RemoveFolder(path);
  return 0;
}

}  // namespace

PrivateFolder::PrivateFolder() {
  auto ends = SocketPair();
  lifeline_ = std::move(ends.first);
  keeper_ = Fork([&] {
    Disown();
    return KeepFolder(ends.second);
  });
  ends.second.Close();
  for (char letter; lifeline_.Read(&letter, 1); path_ += letter) {
    if (letter == '\0') return;
  }
  WaitFor(keeper_);
  Fail(path_);
}

PrivateFolder::~PrivateFolder() {
  lifeline_.Close();
  WaitFor(keeper_);
}

std::string Uploads::PathOf(const std::string& name) const {
  if (sizes_.count(name) == 0) Fail("no file named '", name, "' has been uploaded");
  return folder_ + "/" + name;
}

void Uploads::Save(const std::string& name, std::string_view bytes) {
  if (name.empty() || name == "." || name == ".." || name.find_first_of({'/', '\0'}) != name.npos) {
    Fail("cannot upload to '", name, "': give a file's name, with no folder");
  }
  uint64_t total = bytes.size();
  for (const auto& [other, size] : sizes_) total += other == name ? 0 : size;
  if (total > limit_) Fail(PastUploadLimit(limit_));
  // A library that is loaded goes on reading the old file.
  if (sizes_.count(name) != 0) Remove(name);
  if (sizes_.size() == kMostFiles) Fail("there are already ", kMostFiles, " uploads: remove some");

  const std::string path = folder_ + "/" + name;
  const Descriptor file(
      Checked(open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600), "save " + name));
  if (!file.Write(bytes)) {
    const std::string reason = std::strerror(errno);
    unlink(path.c_str());
    Fail("cannot save ", name, ": ", reason);
  }
  sizes_[name] = bytes.size();
}

void Uploads::Remove(const std::string& name) {
  Checked(unlink(PathOf(name).c_str()), "remove " + name);
  sizes_.erase(name);
}

std::string Uploads::Names() const {
  return Joined(sizes_, ",", [](const auto& file) { return file.first; });
}

std::string PastUploadLimit(uint64_t limit) {
  return Text("the uploads would be more than the limit of ", limit >> 20,
              " MiB: remove some, or start tilelang-rpc with a larger --upload-limit");
}

}  // namespace tilelang::rpc

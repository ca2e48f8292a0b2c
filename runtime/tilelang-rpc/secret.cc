#include "secret.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>

#include "../src/failure.h"
#include "protocol.h"
#include "system.h"

namespace tilelang::rpc {
namespace {

constexpr size_t kShortestSecret = 16;
constexpr size_t kLongestSecret = 256;

// Any two are of one length, and no secret has a space.
std::string Padded(const std::string& word) {
  std::string padded = word + ".";
  padded.resize(Greeting::kLongestKey + 1, ' ');
  return padded;
}

// Without what an editor may add.
std::string Trimmed(std::string text) {
  constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";
  constexpr const char* kBlanks = " \t\r\n";
  if (text.rfind(kByteOrderMark, 0) == 0) text.erase(0, kByteOrderMark.size());
  text.erase(text.find_last_not_of(kBlanks) + 1);
  return text.erase(0, text.find_first_not_of(kBlanks));
}

std::string ReadSecretFile(const std::string& path) {
  const Descriptor file(Checked(open(path.c_str(), O_RDONLY | O_CLOEXEC), "read " + path));
  struct stat status;
  Checked(fstat(file.number(), &status), "read " + path);
  if (S_ISDIR(status.st_mode)) Fail(path, " is a folder, not the file that holds the secret");
  if (status.st_mode & (S_IROTH | S_IWOTH)) Fail(path, " is open to every user: run chmod 600 on it");

  std::string text;
  for (char byte; file.Read(&byte, 1); text += byte) {
    if (text.size() == 16 * kLongestSecret) Fail(path, " is too long to be a secret");
  }
  return text;
}

}  // namespace

Secret::Secret(const std::string& path) {
  const std::string word = Trimmed(ReadSecretFile(path));
  if (!std::all_of(word.begin(), word.end(), [](char letter) { return letter > ' ' && letter <= '~'; })) {
    Fail("the secret in ", path, " must be one line of ASCII with no spaces, and not saved as UTF-16");
  }
  if (word.size() < kShortestSecret || word.size() > kLongestSecret) {
    Fail("the secret in ", path, " has ", word.size(), " characters, and must have from ", kShortestSecret,
         " to ", kLongestSecret);
  }
  padded_ = Padded(word);
}

bool Secret::Matches(const std::string& offered) const {
  const std::string padded = Padded(offered);
  // Volatile, so that the compiler does not stop at the first difference.
  volatile char difference = 0;
  for (size_t i = 0; i < padded_.size(); ++i) difference = difference | (padded_[i] ^ padded[i]);
  return difference == 0;
}

}  // namespace tilelang::rpc

// Descriptors and processes.
#ifndef TILELANG_RPC_SYSTEM_H_
#define TILELANG_RPC_SYSTEM_H_

#include <sys/types.h>

#include <chrono>
#include <functional>
#include <string>
#include <string_view>
#include <utility>

namespace tilelang::rpc {

using Clock = std::chrono::steady_clock;
constexpr Clock::time_point kNever = Clock::time_point::max();

// kNever for 0 seconds.
Clock::time_point DeadlineIn(double seconds);
// As poll takes it.
int MillisecondsUntil(Clock::time_point deadline);

// The result of a system call, or a failure that says what we were `doing` and why it failed.
int Checked(int result, const std::string& doing);

void Log(const std::string& line);

class Descriptor {
 public:
  Descriptor() = default;
  explicit Descriptor(int owned) : number_(owned) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept;
  ~Descriptor() { Close(); }

  int number() const { return number_; }
  Descriptor Duplicate() const;
  void Close();

  // These wait. They give 0 or false when the other end is gone.
  size_t ReadSome(void* data, size_t size) const;
  bool Read(void* data, size_t size) const;
  bool Write(std::string_view bytes) const;

 private:
  int number_ = -1;
};

std::pair<Descriptor, Descriptor> SocketPair();

// Runs `body` in a child, which exits with what it returns and runs none of our destructors.
pid_t Fork(const std::function<int()>& body);
// The same, but the child does not outlive this process.
pid_t ForkDependent(const std::function<int()>& body);
// The child's status, as waitpid gives it.
int WaitFor(pid_t child);

}  // namespace tilelang::rpc

#endif  // TILELANG_RPC_SYSTEM_H_

#include "system.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <climits>
#include <csignal>
#include <cstdio>
#include <system_error>

namespace tilelang::rpc {
namespace {

// Whoever started us may have left a descriptor non-blocking.
bool MayRetry(int descriptor, short event) {
  if (errno != EAGAIN) return errno == EINTR;
  pollfd waiting{descriptor, event, 0};
  poll(&waiting, 1, -1);
  return true;
}

}  // namespace

Clock::time_point DeadlineIn(double seconds) {
  // More would overflow the clock.
  constexpr double kDecades = 1e9;
  if (!(seconds > 0 && seconds < kDecades)) return kNever;
  return Clock::now() + std::chrono::duration_cast<Clock::duration>(std::chrono::duration<double>(seconds));
}

int MillisecondsUntil(Clock::time_point deadline) {
  if (deadline == kNever) return -1;
  const auto left = std::chrono::ceil<std::chrono::milliseconds>(deadline - Clock::now());
  return static_cast<int>(std::clamp<int64_t>(left.count(), 0, INT_MAX));
}

int Checked(int result, const std::string& doing) {
  if (result < 0) throw std::system_error(errno, std::generic_category(), "cannot " + doing);
  return result;
}

void Log(const std::string& line) { std::fprintf(stderr, "tilelang-rpc: %s\n", line.c_str()); }

Descriptor& Descriptor::operator=(Descriptor&& other) noexcept {
  std::swap(number_, other.number_);
  return *this;
}

Descriptor Descriptor::Duplicate() const {
  const std::string doing = "use descriptor " + std::to_string(number_);
  return Descriptor(Checked(fcntl(number_, F_DUPFD_CLOEXEC, STDERR_FILENO + 1), doing));
}

void Descriptor::Close() {
  if (number_ >= 0) close(std::exchange(number_, -1));
}

size_t Descriptor::ReadSome(void* data, size_t size) const {
  do {
    if (const ssize_t count = read(number_, data, size); count >= 0) return count;
  } while (MayRetry(number_, POLLIN));
  return 0;
}

bool Descriptor::Read(void* data, size_t size) const {
  for (size_t done = 0, count; done < size; done += count) {
    count = ReadSome(static_cast<char*>(data) + done, size - done);
    if (count == 0) return false;
  }
  return true;
}

bool Descriptor::Write(std::string_view bytes) const {
  while (!bytes.empty()) {
    if (const ssize_t count = write(number_, bytes.data(), bytes.size()); count >= 0) {
      bytes.remove_prefix(count);
    } else if (!MayRetry(number_, POLLOUT)) {
      return false;
    }
  }
  return true;
}

std::pair<Descriptor, Descriptor> SocketPair() {
  int ends[2];
  Checked(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends), "make a socket pair");
  return {Descriptor(ends[0]), Descriptor(ends[1])};
}

pid_t Fork(const std::function<int()>& body) {
  const pid_t child = Checked(fork(), "start a process");
  if (child != 0) return child;
  try {
    _exit(body());
  } catch (const std::exception& error) {
    Log(error.what());
    _exit(1);
  }
}

pid_t ForkDependent(const std::function<int()>& body) {
  return Fork([&, parent = getpid()] {
    Checked(prctl(PR_SET_PDEATHSIG, SIGKILL), "tie a process to its parent");
    return getppid() == parent ? body() : 1;
  });
}

int WaitFor(pid_t child) {
  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) continue;
  return status;
}

}  // namespace tilelang::rpc

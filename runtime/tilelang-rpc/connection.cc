#include "connection.h"

#include <poll.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstring>
#include <optional>

#include "../src/failure.h"
#include "protocol.h"
#include "uploads.h"
#include "worker.h"

namespace tilelang::rpc {
namespace {

// The most that a packet may have besides an upload or a tensor.
constexpr uint64_t kOverheadBytes = 1 << 16;
// How long a call may go on once the client has stopped sending.
constexpr double kGraceSeconds = 1;
constexpr const char* kNotAClient = "the input is not from a TVM RPC client; see tilelang-rpc --help";

Noticeboard& SharedNoticeboard() {
  void* memory =
      mmap(nullptr, sizeof(Noticeboard), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED) throw std::bad_alloc();
  return *new (memory) Noticeboard{};
}

bool IsReply(const PacketHead& head) {
  const RPCCode code = head.code;
  return head.size >= sizeof(RPCCode) &&
         (code == RPCCode::kReturn || code == RPCCode::kException || code == RPCCode::kCopyAck);
}

bool IsRequest(const PacketHead& head) {
  const bool is_known = head.code > RPCCode::kNone && head.code <= RPCCode::kDevGetCurrentStream;
  return head.size >= sizeof(RPCCode) && is_known && !IsReply(head);
}

// TVM's client sends these from destructors, and ignores their errors.
bool IsCleanup(RPCCode code) { return code == RPCCode::kFreeHandle || code == RPCCode::kDevFreeData; }

class Supervisor {
 public:
  Supervisor(Client& client, const Limits& limits);
  ~Supervisor() { StopWorker(); }

  int Serve(PacketHead request);

 private:
  // Each returns whether the client is still there.
  bool Answer(const PacketHead& request);
  bool AwaitReply();
  bool PassReply();
  // Reads the packet's body to its end, even when there is nobody `to` take it.
  bool Pass(const PacketHead& head, const Descriptor& from, const Descriptor* to);

  void EndWith(const std::string& reason, const char* prefix = "");
  std::string CauseOfDeath();
  int StopWorker();

  Client& client_;
  const Limits limits_;
  const Clock::time_point session_deadline_;
  PrivateFolder folder_;
  Noticeboard& board_ = SharedNoticeboard();
  Descriptor worker_socket_;
  std::optional<pid_t> worker_;
  // Once there is no worker, the reply to every request.
  std::string last_error_;
  std::string buffer_ = std::string(1 << 18, '\0');
};

Supervisor::Supervisor(Client& client, const Limits& limits)
    : client_(client), limits_(limits), session_deadline_(DeadlineIn(limits.session_seconds)) {
  board_.time_limit = limits.call_seconds;
  auto ends = SocketPair();
  worker_socket_ = std::move(ends.first);
  worker_ = ForkDependent([&] {
    // Whatever a kernel starts is then ended with it.
    setsid();
    client_ = {};
    worker_socket_.Close();
    folder_.Disown();
    Checked(chdir(folder_.path().c_str()), "enter " + folder_.path());
    return Work(std::move(ends.second), Uploads(folder_.path(), limits.upload_bytes), board_);
  });
}

int Supervisor::Serve(PacketHead request) {
  do {
    if (!IsRequest(request)) Fail(kNotAClient);
    if (request.code == RPCCode::kShutdown || !Answer(request)) break;
    if (!last_error_.empty() && !IsCleanup(request.code)) break;
  } while (client_.input.Read(&request, sizeof(request)));
  return last_error_.empty() ? 0 : 1;
}

bool Supervisor::Answer(const PacketHead& request) {
  // TVM would first take all of it into memory.
  if (request.code != RPCCode::kCopyToRemote && request.size > limits_.upload_bytes + kOverheadBytes) {
    return client_.output.Write(ErrorPacket(PastUploadLimit(limits_.upload_bytes))) &&
           Pass(request, client_.input, nullptr);
  }
  if (!Pass(request, client_.input, last_error_.empty() ? &worker_socket_ : nullptr)) return false;
  if (last_error_.empty() && !AwaitReply()) return false;
  return last_error_.empty() || client_.output.Write(last_error_);
}

bool Supervisor::AwaitReply() {
  const double time_limit = board_.time_limit;
  const Clock::time_point call_deadline = DeadlineIn(time_limit);
  Clock::time_point end_of_grace = kNever;
  pollfd events[] = {{worker_socket_.number(), POLLIN, 0}, {client_.input.number(), POLLRDHUP, 0}};
  while (true) {
    const Clock::time_point now = Clock::now();
    if (now >= end_of_grace) return false;
    if (now >= session_deadline_) {
      EndWith(Text("the session reached its time limit of ", limits_.session_seconds, " s"), kTimeoutPrefix);
      return true;
    }
    if (poll(events, 2, MillisecondsUntil(std::min({call_deadline, session_deadline_, end_of_grace}))) < 0)
      continue;
    if (events[0].revents != 0) return PassReply();
    if (events[1].revents != 0) {
      events[1].fd = -1;
      end_of_grace = DeadlineIn(kGraceSeconds);
    }
    if (Clock::now() >= call_deadline) {
      EndWith(Text("the kernel hung: a call was still running at its time limit of ", time_limit, " s"),
              kTimeoutPrefix);
      return true;
    }
  }
}

bool Supervisor::PassReply() {
  PacketHead reply;
  if (!worker_socket_.Read(&reply, sizeof(reply))) {
    EndWith(CauseOfDeath());
  } else if (!IsReply(reply)) {
    EndWith("the kernel crashed: it damaged the server's reply");
  } else if (!Pass(reply, worker_socket_, &client_.output)) {
    // Half a packet cannot be taken back.
    Fail(CauseOfDeath());
  }
  return true;
}

bool Supervisor::Pass(const PacketHead& head, const Descriptor& from, const Descriptor* to) {
  // In one piece with the start of the body, so that a small packet is one write.
  size_t filled = BytesOf(head).copy(buffer_.data(), sizeof(head));
  uint64_t left = head.body_size();
  do {
    const size_t count = std::min<uint64_t>(left, buffer_.size() - filled);
    if (!from.Read(&buffer_[filled], count)) return false;
    if (to != nullptr && !to->Write({buffer_.data(), filled + count})) to = nullptr;
    left -= count;
    filled = 0;
  } while (left > 0);
  return true;
}

void Supervisor::EndWith(const std::string& reason, const char* prefix) {
  // A GPU's driver may take long to let it go, so the wait comes after the client has been told.
  if (worker_) kill(*worker_, SIGKILL);
  Log(reason);
  last_error_ = ErrorPacket(prefix + reason + ". This connection has ended.");
}

std::string Supervisor::CauseOfDeath() {
  const int status = StopWorker();
  const std::string last_words(board_.last_words, strnlen(board_.last_words, sizeof(board_.last_words)));
  if (!last_words.empty()) return last_words;
  if (WIFEXITED(status)) return Text("the kernel crashed: it exited with status ", WEXITSTATUS(status));
  const int signal = WTERMSIG(status);
  return Text("the kernel crashed: ", strsignal(signal), " (signal ", signal, ")",
              signal == SIGKILL ? ", perhaps for want of memory" : "");
}

int Supervisor::StopWorker() {
  if (!worker_) return 0;
  const pid_t worker = *std::exchange(worker_, std::nullopt);
  // It may not lead its group yet.
  kill(worker, SIGKILL);
  kill(-worker, SIGKILL);
  return WaitFor(worker);
}

// `head` has been read as far as `known`.
int ServeFrom(PacketHead head, size_t known, Client& client, const Limits& limits) {
  if (!client.input.Read(reinterpret_cast<char*>(&head) + known, sizeof(head) - known)) return 0;
  if (!IsRequest(head) || head.code != RPCCode::kInitServer || head.size > kOverheadBytes) Fail(kNotAClient);
  std::optional<Supervisor> supervisor;
  try {
    supervisor.emplace(client, limits);
  } catch (const std::runtime_error& error) {
    // Left unread, the request would make TCP drop our answer.
    std::string body(head.body_size(), '\0');
    if (client.input.Read(body.data(), body.size())) client.output.Write(ErrorPacket(error.what()));
    throw;
  }
  return supervisor->Serve(head);
}

}  // namespace

int ServeAdmitted(Client client, const Limits& limits) {
  client.output.Write(Welcome());
  return ServeFrom({}, 0, client, limits);
}

int ServeParent(Client client, Limits limits) {
  Greeting greeting;
  if (client.input.ReadSome(&greeting, 1) == 0) return 0;
  if (!client.input.Read(reinterpret_cast<char*>(&greeting) + 1, sizeof(greeting) - 1)) Fail(kNotAClient);
  if (!greeting.IsValid()) {
    PacketHead head{};
    std::memcpy(&head, &greeting, sizeof(greeting));
    if (head.size > kOverheadBytes) Fail(kNotAClient);
    return ServeFrom(head, sizeof(greeting), client, limits);
  }
  std::string key(greeting.key_size, '\0');
  if (!client.input.Read(key.data(), key.size())) Fail(kNotAClient);
  limits.session_seconds = ClientKey(key).session_seconds;
  return ServeAdmitted(std::move(client), limits);
}

}  // namespace tilelang::rpc

#include "listener.h"

#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <csignal>
#include <cstring>
#include <list>
#include <memory>
#include <vector>

#include "../src/failure.h"
#include "protocol.h"

namespace tilelang::rpc {
namespace {

// Until it has given the secret, a caller costs a descriptor and a few bytes, for a few seconds.
constexpr double kGreetingSeconds = 5;
constexpr size_t kMostCallers = 256;

struct Address {
  sockaddr_storage storage{};
  socklen_t size = sizeof(storage);

  sockaddr* get() { return reinterpret_cast<sockaddr*>(&storage); }

  std::string Spelled() {
    char host[NI_MAXHOST] = "", port[NI_MAXSERV] = "";
    getnameinfo(get(), size, host, sizeof(host), port, sizeof(port), NI_NUMERICHOST | NI_NUMERICSERV);
    return storage.ss_family == AF_INET6 ? Text("[", host, "]:", port) : Text(host, ":", port);
  }
};

void Enable(const Descriptor& socket, int level, int option) {
  const int on = 1;
  Checked(setsockopt(socket.number(), level, option, &on, sizeof(on)), "set a socket's option");
}

Address Resolve(const std::string& text) {
  const size_t colon = text.rfind(':');
  std::string host = text.substr(0, colon);
  const std::string port = colon == text.npos ? "" : text.substr(colon + 1);
  const bool is_bracketed = host.size() > 2 && host.front() == '[' && host.back() == ']';
  if (is_bracketed) host = host.substr(1, host.size() - 2);
  const bool is_port = !port.empty() && port.size() <= 5 &&
                       port.find_first_not_of("0123456789") == port.npos && std::stoi(port) <= UINT16_MAX;
  // The resolver would take * for an address of its own choosing.
  if (host.empty() || host == "*" || !is_port || (!is_bracketed && host.find(':') != host.npos)) {
    Fail("--listen takes an address and a port, such as 127.0.0.1:9090 or [::1]:9090, not '", text, "'");
  }

  addrinfo wanted{}, *found;
  wanted.ai_socktype = SOCK_STREAM;
  if (const int error = getaddrinfo(host.c_str(), port.c_str(), &wanted, &found); error != 0) {
    Fail("cannot listen on ", text, ": ", gai_strerror(error));
  }
  Address address;
  address.size = found->ai_addrlen;
  std::memcpy(&address.storage, found->ai_addr, address.size);
  freeaddrinfo(found);
  return address;
}

Descriptor ListeningSocket(const std::string& text) {
  Address address = Resolve(text);
  const std::string doing = "listen on " + text;
  Descriptor listening(
      Checked(socket(address.storage.ss_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0), doing));
  Enable(listening, SOL_SOCKET, SO_REUSEADDR);
  // Connections inherit these.
  Enable(listening, SOL_SOCKET, SO_KEEPALIVE);
  Enable(listening, IPPROTO_TCP, TCP_NODELAY);
  if (address.storage.ss_family == AF_INET6) Enable(listening, IPPROTO_IPV6, IPV6_V6ONLY);
  Checked(bind(listening.number(), address.get(), address.size), doing);
  Checked(listen(listening.number(), SOMAXCONN), doing);
  Checked(getsockname(listening.number(), address.get(), &address.size), doing);
  Log("listening on " + address.Spelled());
  return listening;
}

// One who has connected, and not yet given the secret.
struct Caller {
  Descriptor socket;
  std::string address;
  Clock::time_point deadline;
  std::string received;
};

class Listener {
 public:
  Listener(const std::string& address, const Secret& secret, const Limits& limits)
      : socket_(ListeningSocket(address)), secret_(secret), limits_(limits) {}

  void HandleEvents();

 private:
  void Accept();
  // Returns whether more of the greeting is to come.
  bool Hear(Caller& caller);
  void Admit(Caller& caller, double session_seconds);

  Descriptor socket_;
  const Secret& secret_;
  const Limits limits_;
  // The oldest first.
  std::list<Caller> callers_;
};

void Listener::HandleEvents() {
  std::vector<pollfd> events;
  for (const Caller& caller : callers_) events.push_back({caller.socket.number(), POLLIN, 0});
  events.push_back({socket_.number(), POLLIN, 0});
  poll(events.data(), events.size(),
       MillisecondsUntil(callers_.empty() ? kNever : callers_.front().deadline));

  auto event = events.begin();
  for (auto caller = callers_.begin(); caller != callers_.end(); ++event) {
    const bool stays = (event->revents == 0 || Hear(*caller)) && Clock::now() < caller->deadline;
    caller = stays ? std::next(caller) : callers_.erase(caller);
  }
  if (event->revents != 0) Accept();
}

void Listener::Accept() {
  Address address;
  Descriptor socket(accept4(socket_.number(), address.get(), &address.size, SOCK_CLOEXEC | SOCK_NONBLOCK));
  // Silent callers cannot keep a new one out: the oldest makes room.
  const bool is_full =
      socket.number() < 0 ? errno == EMFILE || errno == ENFILE : callers_.size() == kMostCallers;
  if (is_full && !callers_.empty()) callers_.pop_front();
  if (socket.number() >= 0)
    callers_.push_back({std::move(socket), address.Spelled(), DeadlineIn(kGreetingSeconds), {}});
}

// Reads no further than the end of the key.
bool Listener::Hear(Caller& caller) {
  Greeting greeting{};
  const auto missing = [&] {
    const size_t known = caller.received.copy(reinterpret_cast<char*>(&greeting), sizeof(greeting));
    return sizeof(greeting) + (known == sizeof(greeting) ? greeting.key_size : 0) - caller.received.size();
  };
  for (size_t wanted = missing(); wanted > 0;) {
    char bytes[Greeting::kLongestKey];
    const ssize_t count = recv(caller.socket.number(), bytes, wanted, 0);
    if (count <= 0) return count < 0 && (errno == EAGAIN || errno == EINTR);
    caller.received.append(bytes, count);
    wanted = missing();
    if (caller.received.size() >= sizeof(greeting) && !greeting.IsValid()) return false;
  }

  const ClientKey key(std::string_view(caller.received).substr(sizeof(greeting)));
  if (secret_.Matches(key.secret)) {
    Admit(caller, key.session_seconds);
  } else {
    Log("refused " + caller.address + ": wrong secret");
    const std::string refusal = Refusal();
    send(caller.socket.number(), refusal.data(), refusal.size(), 0);
  }
  return false;
}

void Listener::Admit(Caller& caller, double session_seconds) {
  Log("serving " + caller.address);
  try {
    ForkDependent([&] {
      for (const int changed : {SIGCHLD, SIGINT, SIGTERM}) std::signal(changed, SIG_DFL);
      Descriptor socket = std::move(caller.socket);
      callers_.clear();
      socket_.Close();
      Limits limits = limits_;
      limits.session_seconds = session_seconds;
      return ServeAdmitted({socket.Duplicate(), std::move(socket)}, limits);
    });
  } catch (const std::runtime_error& error) {
    Log(error.what());
  }
}

}  // namespace

void Listen(const std::string& address, const Secret& secret, const Limits& limits) {
  // The system then reaps the supervisors.
  std::signal(SIGCHLD, SIG_IGN);
  // As a container's first process, it would otherwise ignore them.
  for (const int ending : {SIGINT, SIGTERM}) std::signal(ending, [](int) { _exit(0); });
  Listener listener(address, secret, limits);
  while (true) listener.HandleEvents();
}

}  // namespace tilelang::rpc

// tilelang-rpc: lets a TVM RPC client load, run and time kernels on this host.
#include <fcntl.h>
#include <getopt.h>
#include <sys/stat.h>
#include <tilelang/runtime.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <iostream>
#include <optional>

#include "../src/failure.h"
#include "connection.h"
#include "listener.h"

namespace tilelang::rpc {
namespace {

constexpr int kUsageStatus = 2;
constexpr const char* kUsage = R"(Usage: tilelang-rpc [OPTION]...
       tilelang-rpc [OPTION]... --listen HOST:PORT --secret-file FILE
Let a TVM RPC client load, run and time kernels on this host. A client can run
any code as you. By default no port is opened: one client is served over the
standard input and output, and starts the server itself, as in
  tilelang.remote.connect("ssh gpu-host tilelang-rpc")

  -l, --listen HOST:PORT    serve TCP clients that know the secret
  -s, --secret-file FILE    the secret: 16 or more characters, on one line
  -t, --time-limit SECONDS  end a connection when one call takes longer,
                            unless the client sets another; 0 for none (100)
  -u, --upload-limit MIB    the most that a client's uploads may take (1024)
  -h, --help                show this text
  -V, --version             show the version
)";

double Number(const char* what, const char* text, double least, bool whole) {
  constexpr double kMost = 1e9;
  char* end;
  const double value = std::strtod(text, &end);
  if (end == text || *end != '\0' || !(value >= least && value <= kMost) || (whole && value != int(value))) {
    Fail(what, " takes a ", whole ? "whole " : "", "number from ", least, ", not '", text, "'");
  }
  return value;
}

bool IsOneStream(int first, int second) {
  struct stat one, other;
  return fstat(first, &one) == 0 && fstat(second, &other) == 0 && one.st_dev == other.st_dev &&
         one.st_ino == other.st_ino;
}

// One that is closed would be given to the next file or socket.
void OpenStandardStreams() {
  int opened;
  do {
    opened = Checked(open("/dev/null", O_RDWR), "open /dev/null");
  } while (opened <= STDERR_FILENO);
  close(opened);
}

// Nothing that a kernel or a driver reads or prints may touch the client's stream.
void DivertStandardStreams(int client_output = -1) {
  const Descriptor nothing(Checked(open("/dev/null", O_RDWR), "open /dev/null"));
  if (IsOneStream(STDERR_FILENO, client_output)) dup2(nothing.number(), STDERR_FILENO);
  dup2(nothing.number(), STDIN_FILENO);
  dup2(STDERR_FILENO, STDOUT_FILENO);
}

int ServeOver(int input, int output, const Limits& limits) {
  if (isatty(input) || isatty(output)) {
    Fail(
        "a terminal cannot carry a connection: have a client start this command, with no -t for ssh or "
        "kubectl; see tilelang-rpc --help");
  }
  Client client;
  {
    const Descriptor given[] = {Descriptor(input), Descriptor(output)};
    client = {given[0].Duplicate(), given[1].Duplicate()};
  }
  OpenStandardStreams();
  DivertStandardStreams(client.output.number());
  return ServeParent(std::move(client), limits);
}

int Main(int argc, char** argv) {
  static const option kOptions[] = {
      {"listen", required_argument, nullptr, 'l'},
      {"secret-file", required_argument, nullptr, 's'},
      {"time-limit", required_argument, nullptr, 't'},
      {"upload-limit", required_argument, nullptr, 'u'},
      {"help", no_argument, nullptr, 'h'},
      {"version", no_argument, nullptr, 'V'},
      {},
  };
  Limits limits;
  std::optional<std::string> address, secret_file;
  for (int letter; (letter = getopt_long(argc, argv, "l:s:t:u:hV", kOptions, nullptr)) != -1;) {
    switch (letter) {
      case 'l':
        address = optarg;
        break;
      case 's':
        secret_file = optarg;
        break;
      case 't':
        limits.call_seconds = Number("--time-limit", optarg, 0, false);
        break;
      case 'u':
        limits.upload_bytes = static_cast<uint64_t>(Number("--upload-limit", optarg, 1, true)) << 20;
        break;
      case 'h':
        std::cout << kUsage;
        return 0;
      case 'V':
        std::cout << "tilelang-rpc " << tilelang_version() << "\n";
        return 0;
      default:
        std::cerr << "Try 'tilelang-rpc --help'.\n";
        return kUsageStatus;
    }
  }
  // tvm.rpc.PopenSession names two descriptors to use instead of the standard ones.
  const int descriptors = argc - optind;
  if (descriptors != 0 && (descriptors != 2 || address)) {
    std::cerr << kUsage;
    return kUsageStatus;
  }
  if (address && !secret_file) Fail("--listen needs --secret-file, as a client can run any code");
  if (secret_file && !address) Fail("--secret-file is only for --listen");

  std::signal(SIGPIPE, SIG_IGN);
  // Were it ignored, as our parent may have left it, no worker's status could be had.
  std::signal(SIGCHLD, SIG_DFL);
  OpenStandardStreams();
  if (address) {
    const Secret secret(*secret_file);
    DivertStandardStreams();
    Listen(*address, secret, limits);
  }
  if (descriptors == 0) return ServeOver(STDIN_FILENO, STDOUT_FILENO, limits);
  const auto descriptor = [&](int i) {
    return static_cast<int>(Number("a descriptor", argv[optind + i], 0, true));
  };
  return ServeOver(descriptor(0), descriptor(1), limits);
}

}  // namespace
}  // namespace tilelang::rpc

int main(int argc, char** argv) {
  try {
    return tilelang::rpc::Main(argc, argv);
  } catch (const std::exception& error) {
    tilelang::rpc::Log(error.what());
    return 1;
  }
}

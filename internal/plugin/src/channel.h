// The connection to the engine. channel.go has the other end, and the format.
#pragma once

#include "llvm/Support/CommandLine.h"
#include "llvm/Support/CrashRecoveryContext.h"
#include "llvm/Support/Endian.h"
#include "llvm/Support/ErrorHandling.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/StringSaver.h"

#include <cstdlib>
#include <cstring>
#include <dlfcn.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

namespace rewrite {
using namespace llvm;

// Ends the compilation. The compiler then removes its output.
[[noreturn]] inline void fail(const Twine &Why) {
  // clang would print a stack and ask for a bug report, as it does for a crash.
  if (auto *Recovery = CrashRecoveryContext::GetCurrent())
    Recovery->DumpStackAndCleanupOnFailure = false;
  reportFatalUsageError("rewrite: " + Why);
}

// A run of integers and strings that is being written, or read.
class Message {
public:
  Message() = default;
  explicit Message(StringRef Verb) { *this << Verb; }

  Message &operator<<(int64_t Number) {
    char Word[sizeof Number];
    support::endian::write64le(Word, Number);
    Bytes.append(Word, sizeof Word);
    return *this;
  }
  Message &operator<<(StringRef Text) {
    *this << static_cast<int64_t>(Text.size());
    Bytes += Text;
    return *this;
  }
  int64_t number() {
    return static_cast<int64_t>(support::endian::read64le(take(8).data()));
  }
  StringRef text() { return take(number()); }
  bool ended() const { return Taken == Bytes.size(); }

  std::string Bytes;

private:
  StringRef take(size_t Size) {
    if (Size > Bytes.size() - Taken)
      fail("a message of the rule engine ends too early");
    Taken += Size;
    return StringRef(Bytes).substr(Taken - Size, Size);
  }

  size_t Taken = 0;
};

class Channel {
public:
  // Reaches the launcher's engine if there is one, and otherwise starts one.
  Channel() {
    int Ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, Ends) != 0)
      fail(Twine("cannot make a socket: ") + strerror(errno));
    if (const char *Door = getenv("REWRITE_DOOR"))
      handOver(Ends[1], static_cast<int>(strtol(Door, nullptr, 10)));
    else
      startEngine(Ends[1]);
    ::close(Ends[1]);
    Socket = Ends[0];
  }
  Channel(const Channel &) = delete;
  ~Channel() { close(); }

  void close() {
    if (Socket >= 0)
      ::close(std::exchange(Socket, -1));
    if (Engine != 0)
      waitpid(std::exchange(Engine, 0), nullptr, 0);
  }

  Message exchange(const Message &Request) const {
    Message Framed;
    Framed << Request.Bytes;
    for (StringRef Rest = Framed.Bytes; !Rest.empty();)
      Rest = Rest.drop_front(
          moved(send(Socket, Rest.data(), Rest.size(), MSG_NOSIGNAL)));
    return receive(receive(8).number());
  }

private:
  static size_t moved(ssize_t Count) {
    if (Count == 0 || (Count < 0 && errno != EINTR))
      fail("the rule engine has ended unexpectedly");
    return std::max<ssize_t>(Count, 0);
  }

  Message receive(size_t Size) const {
    Message Reply;
    Reply.Bytes.resize(Size);
    for (size_t Have = 0; Have < Size;)
      Have += moved(read(Socket, &Reply.Bytes[Have], Size - Have));
    return Reply;
  }

  static void handOver(int End, int Door) {
    char Byte = 0;
    iovec Data{&Byte, 1};
    alignas(cmsghdr) char Control[CMSG_SPACE(sizeof End)] = {};
    msghdr Header{};
    Header.msg_iov = &Data;
    Header.msg_iovlen = 1;
    Header.msg_control = Control;
    Header.msg_controllen = sizeof Control;
    cmsghdr *Rights = CMSG_FIRSTHDR(&Header);
    Rights->cmsg_level = SOL_SOCKET;
    Rights->cmsg_type = SCM_RIGHTS;
    Rights->cmsg_len = CMSG_LEN(sizeof End);
    memcpy(CMSG_DATA(Rights), &End, sizeof End);
    if (sendmsg(Door, &Header, MSG_NOSIGNAL) != 1)
      fail(Twine("cannot reach the rule engine: ") + strerror(errno));
  }

  // `rewrite plugin` puts a link to the command beside the plug-in.
  void startEngine(int End) {
    Dl_info Self{};
    dladdr(reinterpret_cast<void *>(&handOver), &Self);
    std::string Path =
        (sys::path::parent_path(Self.dli_fname) + "/rewrite").str();
    BumpPtrAllocator Memory;
    StringSaver Saver(Memory);
    SmallVector<const char *> Words{Path.c_str(), "engine"};
    cl::TokenizeGNUCommandLine(getenv("REWRITE_FLAGS"), Saver, Words);
    Words.push_back(nullptr);
    posix_spawn_file_actions_t Files;
    posix_spawn_file_actions_init(&Files);
    posix_spawn_file_actions_adddup2(&Files, End, STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&Files, STDERR_FILENO, STDOUT_FILENO);
    int Error = posix_spawn(&Engine, Path.c_str(), &Files, nullptr,
                            const_cast<char **>(Words.data()), environ);
    posix_spawn_file_actions_destroy(&Files);
    if (Error != 0)
      fail("cannot start " + Path + ": " + strerror(Error) +
           "; `rewrite plugin` prints the path to load");
  }

  int Socket = -1;
  pid_t Engine = 0;
};

} // namespace rewrite

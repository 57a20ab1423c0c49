// A program that lends the engine LLVM's assembler, disassembler and printer
// for AMDGPU. It answers the messages on its standard input, which
// internal/mc describes, and decides nothing.

#include "channel.h"
#include "recorder.h"

#include "llvm/ADT/BitVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/MC/MCAsmInfo.h"
#include "llvm/MC/MCContext.h"
#include "llvm/MC/MCDisassembler/MCDisassembler.h"
#include "llvm/MC/MCExpr.h"
#include "llvm/MC/MCInstPrinter.h"
#include "llvm/MC/MCInstrInfo.h"
#include "llvm/MC/MCParser/MCTargetAsmParser.h"
#include "llvm/MC/MCRegisterInfo.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/Compression.h"
#include "llvm/Support/VirtualFileSystem.h"

#include <cstdio>

extern "C" void LLVMInitializeAMDGPUTargetInfo(),
    LLVMInitializeAMDGPUTargetMC(), LLVMInitializeAMDGPUAsmParser(),
    LLVMInitializeAMDGPUDisassembler();

namespace rewrite {

// The target's directives need its own streamer beside the Recorder. The
// function that makes that is private, but an explicit instantiation may name
// it.
using StreamerField = Target::ObjectTargetStreamerCtorTy Target::*;
StreamerField streamerField();
template <StreamerField Field> struct ExposeStreamer {
  friend StreamerField streamerField() { return Field; }
};
template struct ExposeStreamer<&Target::ObjectTargetStreamerCtorFn>;

} // namespace rewrite

using namespace rewrite;

namespace {

enum OperandKind { Immediate, Register, Relocated };

// LLVM's objects for the triple, CPU and features at the head of a request.
struct Machine {
  explicit Machine(Message &Request) : TT(Request.text()) {
    std::string Why;
    if (T = TargetRegistry::lookupTarget(TT, Why); !T)
      fail(Why);
    StringRef CPU = Request.text();
    Registers.reset(T->createMCRegInfo(TT));
    Syntax.reset(T->createMCAsmInfo(*Registers, TT, Options));
    Opcodes.reset(T->createMCInstrInfo());
    STI.reset(T->createMCSubtargetInfo(TT, CPU, Request.text()));
    Context = std::make_unique<MCContext>(TT, Syntax.get(), Registers.get(),
                                          STI.get(), &Sources, &Options);
  }

  Triple TT;
  const Target *T;
  MCTargetOptions Options;
  SourceMgr Sources;
  std::unique_ptr<MCRegisterInfo> Registers;
  std::unique_ptr<MCAsmInfo> Syntax;
  std::unique_ptr<MCInstrInfo> Opcodes;
  std::unique_ptr<MCSubtargetInfo> STI;
  std::unique_ptr<MCContext> Context;
};

// A number, and after it the name if that has not been sent before.
void name(Message &Reply, BitVector &Sent, unsigned Number, StringRef Name) {
  Sent.resize(std::max<size_t>(Sent.size(), Number + 1));
  if (Reply << Number; !Sent[Number])
    Reply << Name;
  Sent.set(Number);
}

void instruction(Message &Reply, const Machine &M, const MCInst &Inst,
                 const MCAssembler *Layout) {
  static BitVector Opcodes, Registers;
  name(Reply, Opcodes, Inst.getOpcode(), M.Opcodes->getName(Inst.getOpcode()));
  Reply << Inst.getNumOperands();
  for (const MCOperand &O : Inst) {
    int64_t Value = O.isImm() ? O.getImm() : 0;
    if (O.isReg())
      name(Reply << Register, Registers, O.getReg(),
           M.Registers->getName(O.getReg()));
    else if (O.isImm() ||
             (O.isExpr() &&
              (Layout ? O.getExpr()->evaluateAsAbsolute(Value, *Layout)
                      : O.getExpr()->evaluateAsAbsolute(Value))))
      Reply << Immediate << Value;
    else
      Reply << Relocated << 0;
  }
}

void statements(Message &Reply, const Machine &M, Recorder &Out) {
  const MCAssembler &Layout = Out.getAssembler();
  for (const Statement &S : Out.Statements) {
    Reply << S.Kind << S.Start.Fragment->getParent()->getOrdinal();
    for (Statement::Mark At : {S.Start, S.End})
      Reply << static_cast<int64_t>(Layout.getFragmentOffset(*At.Fragment) +
                                    At.Offset);
    unsigned ID = Out.bufferOf(S.Used);
    const MemoryBuffer *File = M.Sources.getMemoryBuffer(ID);
    Reply << (ID == M.Sources.getMainFileID() ? ""
                                              : File->getBufferIdentifier())
          << S.Used.getPointer() - File->getBufferStart()
          << M.Sources.FindLineNumber(S.Used, ID) << S.Written
          << StringRef(S.At.getPointer(),
                       S.At == S.Used ? 0 : strcspn(S.At.getPointer(), "\r\n"));
    if (S.Kind == Statement::Instruction)
      instruction(Reply, M, S.Inst, &Layout);
  }
}

void assemble(Message &Request, Message &Reply) {
  Machine M(Request);
  StringRef Name = Request.text();
  M.Sources.AddNewSourceBuffer(
      MemoryBuffer::getMemBufferCopy(Request.text(), Name), SMLoc());
  std::vector<std::string> Folders(Request.number());
  for (std::string &Folder : Folders)
    Folder = Request.text();
  M.Sources.setIncludeDirs(Folders);
  M.Sources.setVirtualFileSystem(vfs::getRealFileSystem());
  std::unique_ptr<MCObjectFileInfo> Sections(
      M.T->createMCObjectFileInfo(*M.Context, false));
  M.Context->setObjectFileInfo(Sections.get());

  SmallString<0> Object;
  raw_svector_ostream OS(Object);
  std::unique_ptr<MCAsmBackend> Backend(
      M.T->createMCAsmBackend(*M.STI, *M.Registers, M.Options));
  std::unique_ptr<MCObjectWriter> Writer = Backend->createObjectWriter(OS);
  Recorder Out(*M.Context, std::move(Backend), std::move(Writer),
               std::unique_ptr<MCCodeEmitter>(
                   M.T->createMCCodeEmitter(*M.Opcodes, *M.Context)));
  (M.T->*streamerField())(Out, *M.STI); // Out owns it
  M.Context->setDiagnosticHandler(
      [&](const SMDiagnostic &D, auto &&...) { Out.hear(D); });
  std::unique_ptr<MCAsmParser> Parser(
      createMCAsmParser(M.Sources, *M.Context, Out, *M.Syntax));
  Out.listen(*Parser);
  std::unique_ptr<MCTargetAsmParser> OfTarget(
      M.T->createMCAsmParser(*M.STI, *Parser, *M.Opcodes, M.Options));
  Parser->setTargetParser(*OfTarget);
  while (!Request.ended()) {
    StringRef Symbol = Request.text();
    M.Context->setSymbolValue(Out, Symbol, Request.number());
  }
  bool Failed = Parser->Run(false) || M.Context->hadError();
  if (Reply << Failed << Out.Messages; !Failed)
    statements(Reply << Object, M, Out);
}

void decode(Message &Request, Message &Reply) {
  Machine M(Request);
  std::unique_ptr<MCDisassembler> Decoder(
      M.T->createMCDisassembler(*M.STI, *M.Context));
  ArrayRef<uint8_t> Bytes = arrayRefFromStringRef(Request.text());
  constexpr uint64_t Word = 4;
  for (uint64_t Size = 0; Bytes.size() >= Word;
       Bytes = Bytes.drop_front(Size)) {
    MCInst Inst;
    bool Decoded = false;
    // On some words that are no instruction, the disassembler crashes.
    CrashRecoveryContext().RunSafely([&] {
      Decoder->CommentStream = &nulls();
      Decoded = Decoder->getInstruction(Inst, Size, Bytes, 0, nulls()) ==
                MCDisassembler::Success;
    });
    if (Decoded && Size >= Word && Size <= Bytes.size() &&
        all_of(Inst, [](const MCOperand &O) { return O.isValid(); })) {
      instruction(Reply << static_cast<int64_t>(Size), M, Inst, nullptr);
    } else {
      Reply << 0;
      Size = Word;
    }
  }
}

template <class Names>
unsigned numberOf(StringRef Name, const Names &Of, unsigned Count) {
  static StringMap<unsigned> Numbers;
  if (Numbers.empty())
    for (unsigned Number = 0; Number < Count; ++Number)
      Numbers[StringRef(Of.getName(Number)).lower()] = Number;
  auto Known = Numbers.find(Name.lower());
  if (Known == Numbers.end())
    fail("LLVM does not know " + Name);
  return Known->second;
}

void print(Message &Request, Message &Reply) {
  Machine M(Request);
  MCInst Inst;
  Inst.setOpcode(
      numberOf(Request.text(), *M.Opcodes, M.Opcodes->getNumOpcodes()));
  while (!Request.ended())
    Inst.addOperand(
        Request.number() == Register
            ? MCOperand::createReg(numberOf(Request.text(), *M.Registers,
                                            M.Registers->getNumRegs()))
            : MCOperand::createImm(Request.number()));
  std::string Text;
  raw_string_ostream OS(Text);
  std::unique_ptr<MCInstPrinter>(
      M.T->createMCInstPrinter(M.TT, 0, *M.Syntax, *M.Opcodes, *M.Registers))
      ->printInst(&Inst, 0, "", *M.STI, OS);
  Reply << Text;
}

void expand(Message &Request, Message &Reply) {
  auto Format =
      Request.number() ? compression::Format::Zstd : compression::Format::Zlib;
  if (const char *Why = compression::getReasonIfUnsupported(Format))
    fail(Why);
  size_t Size = Request.number();
  SmallVector<uint8_t, 0> Bytes;
  Reply << toString(compression::decompress(
      Format, arrayRefFromStringRef(Request.text()), Bytes, Size));
  Reply << toStringRef(Bytes);
}

bool receive(Message &M, size_t Size) {
  M.Bytes.resize(Size);
  return fread(M.Bytes.data(), 1, Size, stdin) == Size;
}

} // namespace

int main() {
  LLVMInitializeAMDGPUTargetInfo();
  LLVMInitializeAMDGPUTargetMC();
  LLVMInitializeAMDGPUAsmParser();
  LLVMInitializeAMDGPUDisassembler();
  CrashRecoveryContext::Enable();
  // The directive .print writes to standard output, which must hold only
  // replies.
  raw_fd_ostream Replies(dup(STDOUT_FILENO), true);
  dup2(STDERR_FILENO, STDOUT_FILENO);
  for (;;) {
    Message Size, Request, Reply;
    if (!receive(Size, sizeof(int64_t)) || !receive(Request, Size.number()))
      return 0;
    if (StringRef Verb = Request.text(); Verb == "assemble")
      assemble(Request, Reply);
    else if (Verb == "decode")
      decode(Request, Reply);
    else if (Verb == "print")
      print(Request, Reply);
    else
      expand(Request, Reply);
    Replies << (Message() << static_cast<int64_t>(Reply.Bytes.size())).Bytes
            << Reply.Bytes;
    Replies.flush();
  }
}

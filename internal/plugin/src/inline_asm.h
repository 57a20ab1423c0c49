// Warnings about inline assembly, which clang can place without debug
// information.
#pragma once

#include "channel.h"

#include "llvm/CodeGen/MachineFunction.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/Function.h"

namespace rewrite {
using namespace llvm;

// The front end leaves a cookie for each row of a statement, or one for all.
inline Message warnInSource(const MachineInstr &MI, Message &Question) {
  uint64_t Row = Question.number();
  const MDNode *Cookies = MI.getLocCookieMD();
  if (!Cookies)
    return Message() << 0;
  const auto *Cookie = mdconst::dyn_extract<ConstantInt>(
      Cookies->getOperand(Row < Cookies->getNumOperands() ? Row : 0));
  if (!Cookie)
    return Message() << 0;
  MI.getMF()->getFunction().getContext().diagnose(DiagnosticInfoInlineAsm(
      Cookie->getZExtValue(), Question.text(), DS_Warning));
  return Message() << 1;
}

} // namespace rewrite

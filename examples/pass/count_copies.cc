// A compiler pass that records, in an attribute, how many T.copy calls a function makes.
#include <tvm/ffi/reflection/registry.h>
#include <tvm/tirx/stmt_functor.h>
#include <tvm/tirx/transform.h>

#include "op/copy.h"

namespace {

using namespace tvm;

tirx::PrimFunc Annotate(tirx::PrimFunc function, IRModule, transform::PassContext) {
  int64_t copies = 0;
  tirx::PostOrderVisit(function->body, [&](const ffi::ObjectRef& node) {
    const auto* call = node.as<tirx::CallNode>();
    copies += call != nullptr && call->op.same_as(tl::Copy::Get());
  });
  return WithAttr(std::move(function), "copy_count", copies);
}

TVM_FFI_STATIC_INIT_BLOCK() {
  ffi::reflection::GlobalDef().def("example.CountCopies", [] {
    return tirx::transform::CreatePrimFuncPass(Annotate, 0, "example.CountCopies", {});
  });
}

}  // namespace

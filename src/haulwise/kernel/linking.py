"""Optimises an entry and all that it calls as one program.

numba keeps each callee fit for any caller, so every call clears a result, passes room for an error and tests a status.
Once the callees are private to the entry, the optimiser drops all that, and the copies that inlining left unused.
Kernels are linked, optimised and turned into machine code only there.

Without it, compiling takes 55 % longer, and a shift of Mine A 1 to 3 %.
"""

from typing import Any

from llvmlite.binding import Linkage, create_pass_builder, create_pipeline_tuning_options
from numba.core.codegen import JITCodeLibrary

from haulwise.kernel.shortcuts import LeanCompiler, remembering_calls


class _Unoptimised(JITCodeLibrary):
    def _optimize_functions(self, module: Any) -> None:
        """Only a getter needs this first pass, to drop its counting of references."""
        if any(function.name.startswith("NRT_") for function in module.functions):
            super()._optimize_functions(module)


class _Part(_Unoptimised):
    """A kernel's own code, without that of the kernels that it calls."""

    def finalize(self) -> None:
        self._finalized = True


class _WholeProgram(_Unoptimised):
    """An entry's code, with all that it calls made private to it."""

    def _optimize_final_module(self) -> None:
        for function in self._final_module.functions:
            if function.linkage == Linkage.linkonce_odr:
                function.linkage = Linkage.internal
        options = create_pipeline_tuning_options(speed_level=2)
        options.loop_unrolling = False
        options.loop_vectorization = options.loop_interleaving = True
        builder = create_pass_builder(self._codegen._tm, options)
        builder.getModulePassManager().run(self._final_module, builder)


class KernelCompiler(LeanCompiler):
    def compile_extra(self, function: Any) -> Any:
        part = self.state.library = _Part(self.state.targetctx.codegen(), function.__qualname__)
        self.state.flags.no_compile = True
        compiled = super().compile_extra(function)
        # numba knows a callee by the built-in function through which Python calls it. Any other will serve as a key.
        key = part.__sizeof__
        needed = dict.fromkeys([part, *part._linking_libraries])
        self.state.targetctx.insert_user_function(key, compiled.fndesc, list(needed))
        return compiled._replace(entry_point=key)


class EntryCompiler(LeanCompiler):
    def compile_extra(self, function: Any) -> Any:
        self.state.library = _WholeProgram(self.state.targetctx.codegen(), function.__qualname__)
        self.state.library.enable_object_caching()
        with remembering_calls():
            return super().compile_extra(function)

"""Optimises an entry and all that it calls as one program.

numba keeps each callee fit for any caller, so every call clears a result, passes room for an error and tests a status.
Once the callees are private to the entry, the optimiser drops all that, and the copies that inlining left unused.
Kernels are linked, optimised and turned into machine code only there.

Without it, compiling takes over twice as long, and a shift of Mine A up to 3 % longer.
"""

from typing import Any

from llvmlite.binding import Linkage, create_pass_builder, create_pipeline_tuning_options
from numba.core.codegen import JITCodeLibrary

from haulwise.kernel.shortcuts import LeanCompiler, collecting_no_garbage, remembering_calls


class _Unoptimised(JITCodeLibrary):
    def _optimize_functions(self, module: Any) -> None:
        """Only a getter needs this early pass, which drops its calls to count references."""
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
        # Our loops are short. numba's level 3 and its unrolling take longer to compile, and gain nothing.
        options = create_pipeline_tuning_options(speed_level=2)
        options.loop_unrolling, options.loop_vectorization, options.loop_interleaving = False, True, True
        builder = create_pass_builder(self._codegen._tm, options)
        builder.getModulePassManager().run(self._final_module, builder)


class KernelCompiler(LeanCompiler):
    def compile_extra(self, function: Any) -> Any:
        part = self.state.library = _Part(self.state.targetctx.codegen(), function.__qualname__)
        self.state.flags.no_compile = True
        compiled = super().compile_extra(function)
        # numba knows a callee by the built-in function that calls it from Python. A kernel has none, and any will do.
        stand_in = part.__sizeof__
        for_callers_to_link = list(dict.fromkeys([part, *part._linking_libraries]))
        self.state.targetctx.insert_user_function(stand_in, compiled.fndesc, for_callers_to_link)
        return compiled._replace(entry_point=stand_in)


class EntryCompiler(LeanCompiler):
    def compile_extra(self, function: Any) -> Any:
        self.state.library = _WholeProgram(self.state.targetctx.codegen(), function.__qualname__)
        self.state.library.enable_object_caching()
        with remembering_calls(), collecting_no_garbage():
            compiled = super().compile_extra(function)
        # A kernel reaches Python through its environment, as it must to `print`.
        for environment in compiled._find_referenced_environments():
            compiled.codegen.set_env(environment.env_name, environment)
        return compiled

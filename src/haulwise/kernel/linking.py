"""Optimises an entry and all that it calls as one program.

numba keeps each callee fit for any caller, so every call clears a result, passes room for an error and tests a status.
Once the callees are private to the entry, the optimiser drops all that, and the copies that inlining left unused.
Kernels are optimised and turned into machine code only there.

Without it, compiling takes 55 % longer, and a shift of Mine A 1 to 3 %.
"""

from typing import Any

from llvmlite.binding import Linkage
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler


class _Part(JITCodeLibrary):
    """A kernel's code, which is left unoptimised and is only ever linked into an entry."""

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True
        self._get_module_for_linking()  # keeps a copy for callers
        for function in self._final_module.functions:
            if not function.is_declaration:
                function.linkage = Linkage.available_externally
        super()._finalize_final_module()


class _WholeProgram(JITCodeLibrary):
    """An entry's code, with all that it calls made private to it."""

    def _optimize_final_module(self) -> None:
        for function in self._final_module.functions:
            if function.linkage == Linkage.linkonce_odr:
                function.linkage = Linkage.internal
        super()._optimize_final_module()


class KernelCompiler(Compiler):
    library: type[JITCodeLibrary] = _Part

    def compile_extra(self, function: Any) -> Any:
        self.state.library = self.library(self.state.targetctx.codegen(), function.__qualname__)
        self.state.library.enable_object_caching()
        return super().compile_extra(function)


class EntryCompiler(KernelCompiler):
    library = _WholeProgram

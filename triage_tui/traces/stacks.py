"""The one list of frames by which a crash is matched."""

import re
from functools import lru_cache
from itertools import groupby, islice

from triage_tui.model import Crash, Trace
from triage_tui.traces.signatures import SIGNATURE

MAX_STACK = 100
# Closes a stack of which only the top is known.
SIGNATURE_END = "(end of signature)"

_EXCEPTION_DIALECTS = frozenset({"java", "dotnet", "python", "javascript"})
_MOST_CAUSES = 20
_HANDLER_DEPTH = 25

_ALIAS = re.compile(
    r"^(?:IA__|\*?__GI_(?:__)?|__interceptor_)|\.(?:isra|part|constprop|cold|llvm|lto_priv)\.?\d*$"
)
_GENERATED_NUMBER = re.compile(
    r"(?<=Accessor)\d+|(?<=\$Proxy)\d+|(?<=\$\$Lambda)\$\d+|(?<=>[a-z]__)[\w]*?[0-9A-Fa-f]\b"
    r"|(?<=^object\.)[0-9a-f-]{36}|(?<=wrapper_native_)0x\w+"
)
# Runtimes disagree on what joins a nested class, or a class and its method.
_NESTING = re.compile(r"(?<=\w)[+/](?=[A-Z<])|(?<=\w):(?=[A-Za-z_.]\w*$)")

# Every frame above one of these belongs to the crash reporter.
_SIGNAL_ENTRY = re.compile(
    r"_sigtramp|__restore(?:_rt)?|__kernel_(?:rt_)?sigreturn|KiUserExceptionDispatcher|X?calltrap|asm_exc_\w+"
    r"|\w*(?:sig(?:segv|abrt|ill|fpe|bus)|segv|crash)_(?:signal_)?handler?|mono_handle_native_\w+"
)
# How a program dies, whatever the cause.
_MACHINERY = re.compile(
    r"_*(?:raise|gsignal|abort(?:_message)?|kill|(?:pthread_|t|tg)kill\w*|kernel_vsyscall|libc_do_syscall"
    r"|libc_message\w*|malloc_printerr|assert(?:_fail\w*|_rtn|2)?|fortify_fail|(?:stack_)?chk_fail\w*"
    r"|(?:monoeg_)?g_(?:log\w*|assert\w*|abort)|monoeg_(?:assert\w*|log\w*)|qt_assert\w*|qt_message\w*|qFatal"
    r"|QMessageLogger::fatal|cxa_(?:re)?throw|std::_*terminate|cxxabiv1::\w+|gnu_cxx::__verbose\w+"
    r"|exceptionPreprocess|objc_exception_\w+|objc_terminate|\w*terminate_handler|RaiseException"
    r"|CxxThrowException|mozalloc_abort|MOZ_Crash\w*|NS_DebugBreak|RustMozCrash|mozglue_static::panic_hook"
    r"|rust_begin_unwind|rust_panic\w*|(?:core|std)::(?:panicking|backtrace\w*|sys(?:_common)?::backtrace)::.*"
    r"|core::(?:option|result)::(?:\w+_failed|\w+::(?:unwrap|expect))|v?panic|runtime\.(?:\w*panic\w*|throw)"
    r"|runtime/debug\.Stack|[a-z]{1,2}san[_:].*|sanitizer[_:].*|kasan_\w+|print_(?:report|address_description)"
    r"|dump_(?:stack|backtrace)\w*|show_stack|warn(?:_slowpath\w*)?|kdb_\w+|db_trace_self\w*|doadump|curthread"
    r"|kern_reboot|trap(?:_fatal|_pfault)?|java\.lang\.Thread\.(?:dumpStack|getStackTrace)"
    r"|(?:org\.junit|junit\.framework)\.Assert\.\w+)"
)
# How a program or thread starts and waits for events, and how .NET passes an exception on.
_SCAFFOLDING = re.compile(
    r"_*(?:main|start|libc_start_\w+|start_thread|clone3?|pthread_(?:start|body)|thread_start|start_wqthread"
    r"|BaseThreadInitThunk|RtlUserThreadStart|g_main_(?:context_\w+|loop_run|dispatch)|gtk_main"
    r"|runtime\.(?:main|goexit)|java\.lang\.Thread\.run|<module>"
    r"|System\.Runtime\.(?:ExceptionServices\.ExceptionDispatchInfo|CompilerServices\.\w*TaskAwait\w+)\..*)"
)


def stack_of(crash: Crash) -> list[str]:
    """Innermost first, with recursion collapsed. Boilerplate goes last, where it can only break ties."""
    frames = [frame for trace in _matched_traces(crash) for frame in _below_handler(trace)]
    frames.sort(key=is_boilerplate)
    stack = [frame for frame, _ in islice(groupby(frames), MAX_STACK)]
    if crash.source != SIGNATURE:
        return stack
    # Even a signature such as "abort" has to find its like.
    if all(map(is_boilerplate, stack)):
        stack = [f"[@ {' | '.join(stack)}]"]
    return [*stack, SIGNATURE_END]


def _matched_traces(crash: Crash) -> list[Trace]:
    """The primary trace and the other exceptions, the root cause first. Other threads are left out.

    An exception also comes before the native abort that it led to.
    """
    exceptions = (trace for trace in crash.traces[1:] if _is_exception(trace))
    return [*crash.traces[:1], *islice(exceptions, _MOST_CAUSES)][::-1]


@lru_cache(maxsize=1 << 16)
def matching_name(frame: str) -> str:
    """A name without the parts that differ between builds of the same code."""
    return _NESTING.sub(".", _GENERATED_NUMBER.sub("", _ALIAS.sub("", frame))) or frame


@lru_cache(maxsize=1 << 16)
def is_boilerplate(frame: str) -> bool:
    """Frames that say nothing of the bug, even in a mirror too small for their frequency to show it."""
    return frame == SIGNATURE_END or bool(_MACHINERY.fullmatch(frame) or _SCAFFOLDING.fullmatch(frame))


def _is_exception(trace: Trace) -> bool:
    if trace.dialect in _EXCEPTION_DIALECTS:
        return not trace.label.startswith(('"', "Thread "))
    return trace.dialect == "apple" and "Backtrace" in trace.label


def _below_handler(trace: Trace) -> list[str]:
    frames = list(map(matching_name, trace.frames))
    entries = [depth for depth, frame in enumerate(frames[:-1][:_HANDLER_DEPTH]) if _is_signal_entry(frame)]
    return frames[entries[-1] + 1 :] if entries else frames


@lru_cache(maxsize=1 << 16)
def _is_signal_entry(frame: str) -> bool:
    return _SIGNAL_ENTRY.fullmatch(frame) is not None

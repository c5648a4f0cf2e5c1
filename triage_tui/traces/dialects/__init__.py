"""One module per trace format. To add one, follow `blocks.Dialect` and list it here."""

from triage_tui.traces.blocks import Dialect
from triage_tui.traces.dialects import (
    android,
    apple,
    crash_json,
    dotnet,
    dotnet_debugger,
    freebsd,
    gdb,
    glibc,
    go,
    hotspot,
    java,
    javascript,
    linux,
    lldb,
    mozilla,
    python,
    rust,
    sanitizer,
    valgrind,
    windows,
)

# Where two read the same lines, the earlier one wins.
DIALECTS: tuple[Dialect, ...] = (
    java,
    javascript,
    dotnet,
    dotnet_debugger,
    python,
    go,
    rust,
    android,
    freebsd,
    linux,
    sanitizer,
    gdb,
    lldb,
    apple,
    glibc,
    hotspot,
    valgrind,
    windows,
    mozilla,
    crash_json,
)

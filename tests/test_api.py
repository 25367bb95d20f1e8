"""The Python API leaves its caller's process as it was."""

import subprocess
import sys

import pytest

CALLER = """
import decimal, gc, locale, logging, multiprocessing, os, random, resource, signal, sys, threading, warnings
import mpmath, yaml

def state():
    return {
        "gc": (gc.get_freeze_count(), gc.get_threshold(), gc.isenabled(), gc.callbacks[:]),
        "recursion": sys.getrecursionlimit(),
        "digits": sys.get_int_max_str_digits(),
        "signals": [signal.getsignal(number) for number in signal.valid_signals()],
        "blocked": signal.pthread_sigmask(signal.SIG_BLOCK, []),
        "limits": [resource.getrlimit(n) for name, n in vars(resource).items() if "RLIMIT_" in name],
        "precision": (mpmath.mp.prec, mpmath.iv.prec, repr(decimal.getcontext())),
        "environment": (dict(os.environ), os.getcwd(), sys.path[:], locale.setlocale(locale.LC_ALL)),
        "streams": [(id(each), each.encoding, each.errors) for each in (sys.stdout, sys.stderr)],
        "files": sorted(os.listdir("/proc/self/fd")),
        "threads": (threading.enumerate(), threading.stack_size()),
        "processes": (multiprocessing.get_start_method(True), multiprocessing.current_process().daemon),
        "random": random.getstate(),
        "warnings": warnings.filters[:],
        "logging": (logging.root.level, logging.root.handlers[:], logging.root.manager.disable),
        "hooks": (sys.excepthook, sys.gettrace(), sys.getswitchinterval()),
        "yaml": yaml.safe_load("[yes, 1.0, 010]"),
    }

mpmath.mp.dps = 7
gc.set_threshold(901, 11, 12)
before = state()
import derivcheck
assert derivcheck.verify_file("a.yaml", jobs=2).exit_code == 1
assert derivcheck.verify_file("a.yaml", timeout=1e-9, cache=False).exit_code == 1
assert derivcheck.verify_text("<!-- derivcheck let: {x: real} -->\\n$$x + x = 2x$$", "a.md").passed
after = state()
print([name for name in before if before[name] != after[name]])
try:
    os.wait()
except ChildProcessError:
    print("no children")
"""


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_the_callers_process_is_left_as_it_was(project):
    project("a.yaml", "let: {x: real}\npython: y = x * x\nsteps:\n  - diff(y, x) = 2*x\n  - exp(x) = 1 + x\n")
    run = subprocess.run([sys.executable, "-c", CALLER], capture_output=True, text=True, check=False)
    assert (run.stdout, run.stderr) == ("[]\nno children\n", "")

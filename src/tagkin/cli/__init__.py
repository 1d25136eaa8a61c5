"""The `tagkin` command. Each module in `commands` is one subcommand."""

import signal


def main() -> None:
    """The whole life of the process. `program.run` is the part that can share one."""
    # Until there is something to tidy up, Ctrl-C just ends the process.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    import gc

    from tagkin.cli.interrupts import interruptible
    from tagkin.cli.program import run
    from tagkin.cli.streams import set_up_streams

    set_up_streams()
    with interruptible():
        status = run()
    gc.freeze()  # Python's last search for garbage would take a tenth of a short command's time
    raise SystemExit(status)

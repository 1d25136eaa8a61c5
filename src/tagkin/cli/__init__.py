"""The `tagkin` command. Each module in `commands` is one subcommand."""

INTERRUPTED = 130


def main() -> None:
    """The whole life of the process. `program.run` is the part that can share one.

    Nothing is imported until Ctrl-C, which has nothing to tidy up yet, just ends the process.
    """
    try:
        import signal

        if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
            signal.signal(signal.SIGINT, signal.SIG_DFL)
    except KeyboardInterrupt:
        raise SystemExit(INTERRUPTED) from None

    import gc

    from tagkin.cli.interrupts import interruptible
    from tagkin.cli.program import run
    from tagkin.cli.streams import set_up_streams

    set_up_streams()
    with interruptible():
        status = run()
    gc.freeze()  # Python's last search for garbage would take a tenth of a short command's time
    raise SystemExit(status)

"""The `tagkin` command."""


def main() -> None:
    """Set up the process, run the command and exit. Tests call `program.run` instead.

    Ctrl-C is first made to end the process silently, since the imports leave nothing to tidy up.
    """
    try:
        import signal

        if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
            signal.signal(signal.SIGINT, signal.SIG_DFL)
    except KeyboardInterrupt:
        raise SystemExit(130) from None

    import gc

    from tagkin.cli.console import set_up_streams
    from tagkin.cli.interrupts import interruptible
    from tagkin.cli.program import run

    set_up_streams()
    with interruptible():
        status = run()
    gc.freeze()  # Python's last search for garbage would take a tenth of a short command's time
    raise SystemExit(status)

"""Keeping small matrix work on one thread.

BLAS threads spin while they wait for each other. Beside the encoder, or any other busy program,
that makes a suggestion several times slower, and on an idle machine they gain next to nothing.
"""

from functools import cache

from threadpoolctl import ThreadpoolController

from tagkin.process_setting import ProcessSetting

_controller = cache(ThreadpoolController)
one_blas_thread = ProcessSetting(lambda: _controller().limit(limits=1, user_api="blas"))

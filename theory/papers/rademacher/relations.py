"""Comparisons that SymPy leaves as they are written, where its own operators might decide them."""

from functools import partial
from typing import Any

import sympy

eq: Any = partial(sympy.Eq, evaluate=False)
le: Any = partial(sympy.Le, evaluate=False)
lt: Any = partial(sympy.Lt, evaluate=False)

"""Copy records that are not rows of one array, whole or in part."""

from collections.abc import Callable
from typing import Any

from numba.core import cgutils, types
from numba.extending import intrinsic


def _copier(size_of: Callable[[Any], int]) -> Callable[[Any, Any], None]:
    def typer(_: Any, target: Any, source: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
            cgutils.raw_memcpy(builder, *args, context.get_constant(types.intp, size_of(target)), 1)

        return (types.none(target, source), generate) if target == source else None

    copier: Callable[[Any, Any], None] = intrinsic(typer)
    return copier


assign = _copier(lambda kind: kind.size)
assign_all_but_last_field = _copier(lambda kind: max(field.offset for field in kind.fields.values()))

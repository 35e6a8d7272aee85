"""Takes back the seeds that a recipe or a plugin has set. Every worker loads the same code, and would draw the same."""

import gc
import random
import sys

from .modules import Copy


def keep_fresh() -> None:
    """A function may import one of the recipe's modules later, so each such import is followed by the same step."""
    Copy.after_import = reseed
    reseed()


def reseed() -> None:
    """Gives each random generator of this process a new state. Faker's are of the class `random.Random`."""
    numpy, torch = sys.modules.get("numpy.random"), sys.modules.get("torch")
    kinds = (random.Random, *([numpy.BitGenerator] if numpy else []), *([torch.Generator] if torch else []))
    was_frozen = gc.get_freeze_count() > 0
    gc.unfreeze()  # Frozen objects are not listed.
    holders = gc.get_objects()
    if was_frozen:
        gc.freeze()
    # The collector does not list PyTorch's generators, but it does list what holds them.
    objects = [*holders, *gc.get_referents(*holders)] if torch else holders
    wanted = {kind for kind in set(map(type, objects)) if issubclass(kind, kinds)}
    for generator in (each for each in objects if type(each) in wanted):
        if numpy and isinstance(generator, numpy.BitGenerator):
            generator.state = type(generator)().state
        else:
            generator.seed()

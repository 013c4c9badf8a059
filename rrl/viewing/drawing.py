"""Asking a world how a state looks, and which keys play it."""

from PIL import ImageColor

from rrl import engine
from rrl.errors import RRLError
from rrl.viewing.pictures import Colour, Picture, Sprite
from rrl.world import Action, State, World


def picture(world: World, state: State) -> Picture:
    """Return the state as `sprite/5` and `caption/1` draw it."""
    here = world.domain.module, state.parameters, state.facts
    found, caption, facts = engine.ask("pictures:picture", *here)
    sprites = [
        Sprite(x, y, shape, _colour(name, world), label) for x, y, shape, name, label in found
    ]
    return Picture(sprites, caption, [fact.text for fact in facts])


def keys(world: World, state: State) -> dict[str, Action]:
    """Return the first legal action that `key/2` gives for each key."""
    bound: dict[str, Action] = {}
    for key, action in engine.ask(
        "pictures:keys", world.domain.module, state.parameters, state.facts
    ):
        if action.text in state.actions:
            bound.setdefault(key, action.text)
    return bound


def _colour(name: str, world: World) -> Colour:
    try:
        red, green, blue, *_ = ImageColor.getrgb(name)
    except ValueError:
        file = next(iter(world.domain.sources))
        raise RRLError(f"{file}: sprite/5 gives {name}, which is not a CSS colour") from None
    return red, green, blue

"""A text field whose value takes effect when it is left."""

from collections.abc import Awaitable, Callable

from nicegui import ui


class Entry(ui.input):
    def __init__(self, label: str, value: str, take: Callable[[str], Awaitable[None]]) -> None:
        super().__init__(label, value=value)
        self._first, self._take = value, take
        self.props("debounce=0").on("blur", self.enter)
        self.on("keydown.enter", js_handler="event => event.target.blur()")

    @property
    def edited(self) -> bool:
        """A click elsewhere reaches the server before the news that the field was left."""
        return (self.value or "") != self._first

    async def enter(self) -> None:
        if self.edited:
            await self._take(self.value or "")

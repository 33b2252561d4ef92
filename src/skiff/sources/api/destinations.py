"""Where a source's credentials may go."""


class Destinations:
    """The one origin for each side's credentials; empty for none."""

    def __init__(self, saved: str, given: str) -> None:
        self.saved = saved  # the key, the login and the headers that are saved with the source
        self.given = given  # the headers, and for an unsaved source the login, that flags give


def destinations(pinned: str, api: str, *, has_base_url_flag: bool) -> Destinations:
    """`pinned` is the origin saved with the source, if any. `api` is that of `--base-url`, else of its own server.

    pinned   --base-url flag   saved    given
    yes      no                pinned   pinned    a spec that has moved its server takes nothing along
    yes      yes               pinned   api       a flag cannot send what is saved elsewhere
    no       no                api      api
    no       yes               none     api
    """
    if has_base_url_flag:
        return Destinations(pinned, api)
    return Destinations(pinned or api, pinned or api)

"""From each kind of Teams activity to a Request."""

import re
from dataclasses import replace

from dejahunt.bot.platform import FILES_UNREAD, Arrival, Route
from dejahunt.bot.teams.activity import Activity, Message, Payload
from dejahunt.bot.teams.plain import MENTION, Html, message_text, unescaped
from dejahunt.handlers.messages import Audience, Request
from dejahunt.knowledge.cases.model import Place
from dejahunt.knowledge.text import digest, squeeze

_FILE_TYPES = ("image/", "application/vnd.microsoft.teams.file.")
_SPLIT_NAME = re.compile(r"(?<!\S)([@#]\S+)(?: \1(?!\S))+")  # each word of a name may be a mention


class Press(Payload):
    """What a button sends. A client can alter it, so it is trusted no more than typed text."""

    text: str
    guard: str | None = None
    input: str = ""  # the ID of its form's field
    parent: str = ""
    share: bool = False
    channel: str = ""  # with `thread`, what a private answer is about
    thread: str | None = None


def from_message(activity: Activity) -> Arrival:
    # `text` loses code blocks and the targets of links. The HTML, when it is there, has both.
    html = Html(
        next((str(one.content) for one in activity.attachments if one.content_type == "text/html"), "")
    )
    text = _with_ids(html.text or unescaped(activity.text), activity)
    quotes = "\n".join(filter(None, (entity.quoted_reply.preview for entity in activity.entities)))
    has_files = any(one.content_type.startswith(_FILE_TYPES) for one in activity.attachments)
    arrival = _arrival(activity, text or "help")
    request = replace(
        arrival.request,
        parent=MENTION.sub(r"\1", max(html.quote, quotes, key=len)),
        caveats=(FILES_UNREAD,) * has_files,
        names={
            entity.mentioned.person: entity.mentioned.name
            for entity in activity.mentions
            if entity.mentioned.id != activity.recipient.id and not entity.mentioned.id.startswith("19:")
        },
    )
    return replace(arrival, request=request)


def from_button(activity: Activity, press: Press) -> Arrival:
    filled = str(activity.value.get(press.input, "")).strip()
    arrival = _arrival(activity, f"{press.text} {filled}".strip())
    request = replace(arrival.request, guard=press.guard, parent=press.parent)
    if not press.channel:
        return replace(arrival, request=request)
    place = Place(press.channel, press.thread)
    once = digest("share", activity.reply_to_id, press.text) if press.share and activity.reply_to_id else None
    request = replace(request, place=place, ephemeral=not press.share, id=once or request.id)
    route = Route(place, request.author, ephemeral=not press.share)
    return Arrival(request, route, press.share, origin=arrival.route)


def from_action(activity: Activity) -> Arrival:
    """The item in a message's menu. The answer is private."""
    message = Message.model_validate(activity.value.get("messagePayload") or {})
    arrival = _arrival(activity, "guide")
    request = replace(arrival.request, parent=message_text(message))
    in_channel = activity.conversation.conversation_type == "channel"
    place = Place(
        activity.channel, (activity.root or message.reply_to_id or message.id) if in_channel else None
    )
    return Arrival(
        replace(request, place=place, ephemeral=True), Route(place, request.author, ephemeral=True)
    )


def _arrival(activity: Activity, text: str) -> Arrival:
    """Every channel message is in a thread. The post that starts one speaks for the whole channel."""
    author, root = activity.sender.person, activity.root
    about = Place(activity.channel, None if root == activity.id else root)
    request = Request(text, author, about, Audience(private=None), id=activity.id, platform="teams")
    return Arrival(request, Route(Place(activity.channel, root), author, direct=activity.is_personal))


def _with_ids(text: str, activity: Activity) -> str:
    """Mentions are matched by name and then in order, since two people may share a name."""
    waiting = [(squeeze(MENTION.sub(r"\1", unescaped(one.text))), one.mentioned) for one in activity.mentions]

    def word(match: re.Match[str]) -> str:
        found = next((entry for entry in waiting if entry[0] == squeeze(match[1])), None)
        if found is None:
            return match[1] + match[2]
        waiting.remove(found)
        if (account := found[1]).id == activity.recipient.id:
            return " "
        return (f"#{account.id}" if account.id.startswith("19:") else f"@{account.person}") + match[2]

    return _SPLIT_NAME.sub(r"\1", re.sub(f"{MENTION.pattern}([:,]?)", word, text)).strip()

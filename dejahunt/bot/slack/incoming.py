"""From each kind of Slack payload to a Request."""

import json
import re
from dataclasses import replace
from typing import Any

from dejahunt.bot.platform import FILES_UNREAD, Arrival, Route
from dejahunt.bot.slack.forms import modal, submitted
from dejahunt.bot.slack.plain import message_text, plain_text
from dejahunt.bot.slack.workspace import Workspace
from dejahunt.handlers.messages import Audience, Request
from dejahunt.knowledge.cases.model import Place
from dejahunt.knowledge.text import digest

Payload = dict[str, Any]

SHARE = "share"
_FROM_A_PERSON = (None, "file_share", "thread_broadcast", "me_message")


def from_message(body: Payload, workspace: Workspace) -> Arrival | None:
    """A mention or a direct message. None for an edit, or for a bot, with which it could talk for ever."""
    event = body["event"]
    direct = event.get("channel_type") == "im" or event["channel"].startswith("D")
    if event.get("subtype") not in _FROM_A_PERSON or event.get("bot_id") or not event.get("user"):
        return None
    if event["type"] != "app_mention" and not direct:
        return None  # a mention in a channel also arrives as a message
    text = re.sub(rf"<@{re.escape(workspace.bot_user)}(?:\|[^<>]*)?>[:,]?", " ", event.get("text", ""))
    thread = event.get("thread_ts")
    forwarded = [
        item for item in event.get("attachments", ()) if item.get("is_share") or item.get("is_msg_unfurl")
    ]
    request = Request(
        plain_text(text).strip(),
        event["user"],
        Place(event["channel"], None if thread == event["ts"] else thread),
        Audience(external=bool(body.get("is_ext_shared_channel")), private=None),
        id=event["ts"],
        parent=message_text({"attachments": forwarded}),
        caveats=(FILES_UNREAD,) if event.get("files") else (),
    )
    answer_in = Place(event["channel"], thread or (None if direct else event["ts"]))
    return Arrival(request, Route(answer_in, request.author, direct=direct))


def from_home(body: Payload) -> Arrival | None:
    """The home tab is as private as a direct message, so it lists what could be listed in one."""
    event = body["event"]
    if event.get("tab") != "home":
        return None
    place = Place(f"home of {event['user']}")
    identity = digest(body.get("event_id", ""), event.get("event_ts", ""))
    request = Request("cases", event["user"], place, Audience(private=None), identity)
    return Arrival(request, Route(place, request.author, direct=True, home=True))


def from_command(body: Payload) -> Arrival:
    text = plain_text(body.get("text", "")).strip()
    text = f"guide {text}" if body["command"].endswith("-guidance") else text or "help"
    return _private(body, text, body["user_id"], Place(body["channel_id"]))


def from_shortcut(body: Payload) -> Arrival:
    message = body["message"]
    channel, thread = body["channel"]["id"], message.get("thread_ts")
    about = Place(channel, thread or message.get("ts"))  # where Share will put the answer
    arrival = _private(body, "guide", body["user"]["id"], about, parent=message_text(message))
    return replace(arrival, route=replace(arrival.route, place=Place(channel, thread)))


def from_button(body: Payload) -> Arrival:
    action, author, container = body["actions"][0], body["user"]["id"], body.get("container", {})
    value = json.loads(action["value"])
    channel = container.get("channel_id") or body["channel"]["id"]
    message = body.get("message", {})
    thread = value.get("thread") or message.get("thread_ts") or container.get("thread_ts")
    shared = action["action_id"] == SHARE
    ephemeral = bool(container.get("is_ephemeral")) and not shared
    place = Place(channel, thread)
    once = shared and container.get("message_ts") and digest(SHARE, container["message_ts"], action["value"])
    request = Request(
        value["text"],
        author,
        place,
        Audience(private=None),
        id=once or _identity(body, action["value"], action.get("action_ts", "")),
        parent=value.get("parent", ""),
        guard=value.get("guard"),
        ephemeral=ephemeral,
    )
    # Slack lets a bot post in no direct conversation but its own, so there the author is the only reader.
    route = Route(place, author, ephemeral, channel.startswith("D"), body.get("response_url", ""))
    return Arrival(request, route, shared)


def form_behind(body: Payload) -> Payload | None:
    """The modal that a pressed button opens, if it has one."""
    form = json.loads(body["actions"][0]["value"]).get("form")
    if not form:
        return None
    request = from_button(body).request
    place = {"channel": request.place.channel, "thread": request.place.thread}
    return modal(form, {"text": request.text, "guard": request.guard, **place})


def from_form(body: Payload) -> Arrival:
    view, author = body["view"], body["user"]["id"]
    began = json.loads(view["private_metadata"])
    place = Place(began["channel"], began["thread"])
    text = f"{began['text']} {submitted(view)}"
    direct = place.channel.startswith("D")
    request = Request(
        text,
        author,
        place,
        Audience(private=None),
        digest(view["id"]),
        guard=began["guard"],
        ephemeral=not direct,
    )
    return Arrival(request, Route(place, author, request.ephemeral, direct))


def _private(body: Payload, text: str, author: str, place: Place, parent: str = "") -> Arrival:
    identity = _identity(body, text, parent)
    request = Request(text, author, place, Audience(private=None), identity, parent, ephemeral=True)
    direct = place.channel.startswith("D")
    return Arrival(request, Route(place, author, True, direct, body.get("response_url", "")))


def _identity(body: Payload, *content: str) -> str:
    return digest(body.get("trigger_id", ""), body.get("response_url", ""), *content)

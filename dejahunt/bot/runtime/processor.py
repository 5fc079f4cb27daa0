"""Answers the requests in the inbox. Handlers run in threads, off the event loop."""

import asyncio
import time
from dataclasses import replace
from functools import partial

from dejahunt.bot.adapter import (
    MAX_POSTPONEMENTS,
    ChatAdapter,
    ConnectedAdapters,
    InboundMessage,
    RequestRefusedError,
    Route,
    TryLaterError,
    infer_platform,
)
from dejahunt.bot.cache import ExpiringCache
from dejahunt.bot.runtime.consumer import QueueConsumer
from dejahunt.bot.runtime.home import home_page
from dejahunt.bot.runtime.inbox import job_key
from dejahunt.bot.runtime.metrics import BotMetrics
from dejahunt.bot.runtime.outbox import Outbox, private_route
from dejahunt.bot.runtime.payloads import dump_inbound, load_inbound
from dejahunt.bot.runtime.sharing import PrivateAnswers, as_preview, with_credit
from dejahunt.bot.runtime.storms import StormFilter, fingerprint_alert
from dejahunt.bot.runtime.threads import HandlerThrottle
from dejahunt.bot.text import fingerprint
from dejahunt.handlers.core.context import SlowWork
from dejahunt.handlers.core.messages import EXERCISE, Audience, Reply, Request, ScheduledRequest
from dejahunt.handlers.core.router import Commit, Router
from dejahunt.handlers.drill import may_reveal_answers
from dejahunt.knowledge.base import KnowledgeBase
from dejahunt.knowledge.cases import TERMINAL
from dejahunt.knowledge.common import UserError, digest
from dejahunt.knowledge.store import STORE_UNREACHABLE, JobQueue, PostedMessages, QueuedJob
from dejahunt.knowledge.store.tables import inbox

CONCURRENCY = 4
MAX_ATTEMPTS = 3  # a request that crashes the bot must not do so for ever
MAX_SINGLE_CHECKS = 3  # of the channels that a reply quotes; for more, one listing is cheaper
ALERT_CHECK_SECONDS = 30  # so that a storm does not use up the lookups that people's replies need
GAVE_UP = Reply.failure(
    "gave_up",
    "I could not finish that request. Nothing changed. Send it again, in smaller parts if it was long.",
)


class RequestProcessor:
    """Takes each request from the inbox, runs its handler, and puts the reply in the outbox."""

    def __init__(
        self,
        knowledge: KnowledgeBase,
        router: Router,
        adapters: ConnectedAdapters,
        outbox: Outbox,
        metrics: BotMetrics,
    ) -> None:
        self._knowledge = knowledge
        self._database = knowledge.database
        self._cases = knowledge.cases
        self._drills = knowledge.drills
        self._records = knowledge.history.records
        self._posted = PostedMessages(knowledge.database)
        self._private_answers = PrivateAnswers()
        self._storms = StormFilter(knowledge.database)
        self._public_for_alerts = ExpiringCache[str, bool](ALERT_CHECK_SECONDS)
        self._router = router
        self._adapters = adapters
        self._outbox = outbox
        self._metrics = metrics
        self._queue = JobQueue(knowledge.database, inbox)
        self._throttle = HandlerThrottle()
        self.consumer = QueueConsumer(self._queue, self._process, concurrency=CONCURRENCY)

    async def _process(self, job: QueuedJob) -> None:
        started = time.monotonic()
        postponements = job.payload.get("postponed", 0)
        message = replace(load_inbound(job.payload), patient=postponements < MAX_POSTPONEMENTS)
        try:
            if job.attempts - postponements > MAX_ATTEMPTS:
                raise RequestRefusedError(await self._gave_up_reply(message.request))
            message = await self._complete(message)
            if message.is_alert:
                reply = await self._triage_alert(job, message)
            else:
                reply = await self._answer(job, message)
        except RequestRefusedError as refusal:
            message, reply = _address_refusal(message), refusal.reply
            await asyncio.to_thread(self._commit, job, message, reply)
        except TryLaterError:
            if message.patient:  # count it as a postponement, and so not as a crash
                payload = {**job.payload, "postponed": postponements + 1}
                await asyncio.to_thread(self._queue.update_payload, job, payload)
            raise
        self._outbox.consumer.wake()
        self._metrics.record_request(message.request, reply, time.monotonic() - started)

    async def _gave_up_reply(self, request: Request) -> Reply:
        return replace(GAVE_UP, banner=await asyncio.to_thread(self._banner, request))

    def _banner(self, request: Request) -> str:
        return EXERCISE if self._drills.open_in(request.place.channel) else ""

    async def _complete(self, message: InboundMessage) -> InboundMessage:
        adapter = self._adapters.for_route(message.route)
        message = await adapter.locate(message)
        request, route = await adapter.complete_request(message), message.route
        if may_reveal_answers(request.text):
            request = replace(request, member_of=await self._class_channels(adapter, request.author))
        return replace(
            message, request=replace(request, direct=route.direct, answer_thread=route.place.thread)
        )

    async def _class_channels(self, adapter: ChatAdapter, person: str) -> frozenset[str]:
        """The channels that the person is in, of those where somebody else is leading a drill."""
        channels = set()
        for run in await asyncio.to_thread(self._drills.active_classes, person):
            if run.setup.platform == adapter.platform and await adapter.may_be_member(run.channel, person):
                channels.add(run.channel)
        return frozenset(channels)

    async def _answer(self, job: QueuedJob, message: InboundMessage) -> Reply:
        revision = 0
        if message.shared or message.route.ephemeral:
            revision = await asyncio.to_thread(self._records.revision)
        if message.shared:
            message, reply = await self._share(job, message, revision)
        else:
            reply = await self._handle(job, message, partial(self._commit, job, message))
        if message.route.home:
            link_to = self._adapters.for_route(message.route).link_to
            reply = await asyncio.to_thread(
                home_page, reply, message.request, self._cases, self._posted, link_to
            )
        if message.route.ephemeral and reply.shareable:
            self._private_answers.add(message.request, reply, revision)
        if not reply.committed:
            await asyncio.to_thread(self._commit, job, message, reply)
        return reply

    async def _share(
        self, job: QueuedJob, message: InboundMessage, revision: int
    ) -> tuple[InboundMessage, Reply]:
        """What the author read, if the channel may read it. Otherwise they are shown what it would get."""
        request = message.request
        earlier = self._private_answers.find(request, message.read)
        if earlier and earlier.is_fit_for(request, revision):
            no_longer_public = await self._not_public(earlier.reply.cites, message)
            if not no_longer_public:
                return message, with_credit(earlier.reply, request)
        reply = await self._handle(job, message, _refuse_change)
        if not message.read or message.read == fingerprint(reply):  # a button from 0.2.0 has none
            return message, with_credit(reply, request)
        return replace(message, route=private_route(message.route, request)), as_preview(reply, earlier)

    async def _triage_alert(self, job: QueuedJob, message: InboundMessage) -> Reply:
        """Nothing is said of an empty message, of an echo of our own reply, or during a drill."""
        request = message.request.masked()
        in_drill = bool(await asyncio.to_thread(self._banner, request))
        if in_drill or not request.parent or self._storms.is_echo(request.parent):
            await asyncio.to_thread(self._queue.finish, job)
            return Reply(verb="triage")
        reply = await self._handle(job, message, _refuse_change)
        await asyncio.to_thread(self._commit_triage, job, replace(message, request=request), reply)
        return reply

    async def _handle(self, job: QueuedJob, message: InboundMessage, commit: Commit) -> Reply:
        """Run the handler until its reply quotes only channels that are confirmed to be public.

        The news that a channel has been made private can be missed. So the bot checks each channel that a
        reply quotes, and answers again without those that fail the check. A change would queue its reply as
        it commits, so one that quotes an unchecked channel is rolled back, and made again after the check.
        """
        loop = asyncio.get_running_loop()
        adapter = self._adapters.for_route(message.route)
        request = message.request

        def show_working(work: SlowWork) -> None:
            if not work.keeps_its_turn:
                asyncio.run_coroutine_threadsafe(self.consumer.release_lane(job), loop).result()
            showing = adapter.show_working(message.route, self._banner(request), work)
            asyncio.run_coroutine_threadsafe(showing, loop).result()

        checked: set[str] = set()
        rolled_back: list[Reply] = []

        def commit_if_checked(reply: Reply) -> None:
            if not checked.issuperset(reply.cites):
                rolled_back.append(reply)
                raise UserError("unchecked", "The channels that this quotes have not been checked yet.")
            commit(reply)

        while True:
            handle = partial(self._router.handle, request, commit_if_checked, show_working)
            reply = await self._throttle.run(handle)
            if reply.error and reply.error.code == STORE_UNREACHABLE:
                raise TryLaterError
            was_rolled_back = bool(rolled_back)
            cites = rolled_back.pop().cites if was_rolled_back else reply.cites
            unchecked = {channel: platform for channel, platform in cites.items() if channel not in checked}
            checked.update(unchecked)
            not_public = await self._not_public(unchecked, message)
            if not not_public and not was_rolled_back:
                return reply
            request = replace(request, unconfirmed=request.unconfirmed | not_public)

    async def _not_public(self, cites: dict[str, str], message: InboundMessage) -> set[str]:
        """Those of the quoted channels that cannot be confirmed to be public."""
        in_doubt = set(cites)
        if message.is_alert:
            in_doubt = {channel for channel in cites if not self._public_for_alerts.get(channel)}
        if len(in_doubt) > MAX_SINGLE_CHECKS:
            in_doubt -= await self._adapters.for_route(message.route).known_public(in_doubt)
        not_public = set()
        for channel in sorted(in_doubt):
            is_public = await self._is_public(channel, cites[channel], patient=message.patient)
            self._public_for_alerts.put(channel, is_public)
            if not is_public:
                not_public.add(channel)
        return not_public

    async def _is_public(self, channel: str, platform: str, *, patient: bool) -> bool:
        """`platform` is the one on which the channel's case was last worked."""
        # A case from the terminal may name a chat channel, or one that no platform has heard of.
        from_terminal = platform == TERMINAL
        adapter = self._adapters.get(infer_platform(channel) if from_terminal else platform)
        try:
            private = await adapter.is_private(channel) if adapter else None
        except TryLaterError:
            if patient:
                raise
            return False
        if private is None:
            return from_terminal
        if private:
            await asyncio.to_thread(self._knowledge.mark_channel_private, channel)
        return not private

    def _commit_triage(self, job: QueuedJob, message: InboundMessage, triage: Reply) -> None:
        alert = fingerprint_alert(message.sender, message.request.parent, triage)
        with self._database.write(durable=False):
            self._queue.finish(job)
            reply = self._storms.apply(message.route.place, alert, triage)
            self._outbox.add_triage(message.route, message.request, reply)

    def _commit(self, job: QueuedJob, message: InboundMessage, reply: Reply) -> None:
        """Finish the job, and queue its reply and timers. This joins the transaction of a change, if any."""
        if message.pressed and reply.error:  # such as the second press of a double tap
            reply = replace(reply, private=True)
        with self._database.write(durable=False):
            self._queue.finish(job)
            self._outbox.add(message.route, message.request, reply)
            for timer in reply.timers:
                self._schedule(timer, message.route.redirect(timer.place))

    def _schedule(self, timer: ScheduledRequest, route: Route) -> None:
        request_id = digest(timer.text, timer.guard, str(timer.due_at))
        request = Request(
            timer.text, route.author, timer.place, id=request_id, guard=timer.guard, scheduled=True
        )
        message = InboundMessage(request, route)
        self._queue.put(timer.place.channel, dump_inbound(message), job_key(request), timer.due_at)


def _refuse_change(reply: Reply) -> None:
    """The commit of a request that may only read. Raising here rolls the change back."""
    raise UserError("not_allowed", "That would change something, so it cannot be shared. Nothing changed.")


def _address_refusal(message: InboundMessage) -> InboundMessage:
    """A refusal goes to where its button was pressed. It names nothing of the team's, so anyone may read."""
    request = replace(message.request, audience=Audience(external=True))
    if message.origin:
        return InboundMessage(replace(request, place=message.origin.place), message.origin)
    return replace(message, request=request)

"""What a case is about, and whether a follow-up is about something else."""

from dejahunt.knowledge.attack import Technique
from dejahunt.knowledge.cases import Case
from dejahunt.knowledge.common import clip
from dejahunt.knowledge.guidance.case_playbooks import case_playbooks, playbook_choice
from dejahunt.knowledge.guidance.profile import fits_a_case, profile_incident
from dejahunt.knowledge.guidance.questions import asks_for_steps
from dejahunt.knowledge.guidance.references import ReferenceResolver
from dejahunt.knowledge.guidance.related import RelatedItems, covers
from dejahunt.knowledge.playbooks import PlaybookDocument
from dejahunt.knowledge.scenarios import StagePosition
from dejahunt.knowledge.search import SearchService, terms

NOTES_READ = 5
NOTE_CHARACTERS = 300
ALERT_CHARACTERS = 4000

# Unless a follow-up says that it changes the subject, another playbook must fit it this well, and this much
# better than any of the case's own.
MIN_OTHER_CONFIDENCE = 1.25
MIN_OTHER_LEAD = 0.3
SURE_OTHER_CONFIDENCE = 2.0  # with this much, and this lead, it need not describe a technique
SURE_OTHER_LEAD = 1.2
MIN_ATTACK_TERMS = 3
MIN_ATTACK_SCORE = 4.5


def case_text(case: Case) -> str:
    """The case's title and alert."""
    return f"{case.title or ''}\n{case.alert[:ALERT_CHARACTERS]}".strip()


def own_playbooks(
    search: SearchService, resolver: ReferenceResolver, position: StagePosition, case: Case
) -> list[PlaybookDocument]:
    """The case's playbooks. If its opening chose none, they are searched for, and then by its notes too."""
    known = case_playbooks(resolver, position, case)
    if known and playbook_choice(case):
        return known
    found = profile_incident(search, resolver, case_text(case)).playbooks
    if not found and not known:
        found = profile_incident(search, resolver, case_evidence(case)).playbooks
    return known + [document for document in found if document not in known]


def case_evidence(case: Case) -> str:
    """The case's title and alert, with its techniques and its latest notes."""
    notes = [clip(note, NOTE_CHARACTERS) for note in case.notes[-NOTES_READ:]]
    return "\n".join([case_text(case), *case.techniques, *notes])


def is_another_subject(
    question: str, related: RelatedItems, own: list[PlaybookDocument], *, announced: bool
) -> bool:
    """Whether search found a follow-up to be clearly about something that the case's playbooks are not."""
    own_ids = {document.id for document in own}
    if not related.has_playbook:
        return announced
    best = related.playbooks[0]
    if best.document.id in own_ids:
        return False
    if announced:
        return True
    likeliest = [match.technique for match in related.techniques[:1] if not match.weak]
    if not asks_for_steps(question) and (
        _is_covered(likeliest, own) or not fits_a_case(best, question, likeliest)
    ):
        return False
    own_confidence = max((m.confidence for m in related.playbooks if m.document.id in own_ids), default=0.0)
    if best.confidence >= max(SURE_OTHER_CONFIDENCE, own_confidence + SURE_OTHER_LEAD):
        return True
    is_clear = best.confidence >= max(MIN_OTHER_CONFIDENCE, own_confidence + MIN_OTHER_LEAD)
    return is_clear and _describes_an_attack(question, related)


def playbook_for_finding(
    search: SearchService, resolver: ReferenceResolver, finding: str, own: list[PlaybookDocument]
) -> PlaybookDocument | None:
    """The playbook that a case of this finding alone would follow, if the case has none for it."""
    profile = profile_incident(search, resolver, finding)
    if not profile.playbooks or not profile.techniques or any(each in own for each in profile.playbooks):
        return None
    best = profile.playbooks[0]
    return best if covers(best, profile.techniques[0], resolver.catalog) else None


def _is_covered(techniques: list[Technique], own: list[PlaybookDocument]) -> bool:
    """Whether a playbook of the case cites the very technique, as one for a miner does a cron job."""
    return any(technique.id in document.techniques for technique in techniques for document in own)


def _describes_an_attack(question: str, related: RelatedItems) -> bool:
    """A report such as "we isolated the host" also matches some technique, but never clearly."""
    if related.threats or asks_for_steps(question):
        return True
    scores = [match.score for match in related.techniques if not match.weak]
    return len(terms(question)) >= MIN_ATTACK_TERMS and max(scores, default=0.0) >= MIN_ATTACK_SCORE

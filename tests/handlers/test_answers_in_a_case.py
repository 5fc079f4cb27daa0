import pytest

from benchmarks.conversations import ConversationScores

RANSOMWARE = "open Ransomware on FS-02, shares encrypted"
VAULT = """# Vault unseal abuse
Use this when the quorum keys of the secrets vault have been misused.
## Investigation
1. List who used the quorum keys of the secrets vault.
2. Never seal the vault during trading hours, since payments stop with it.
"""


def step_sources(reply):
    return {step["source"] for step in reply.data["steps"]}


def test_an_answer_in_a_case_with_no_playbook_says_that_it_may_not_fit(team):
    reply = team.work("open Ticket 4471", "can we clean it or do we have to rebuild?")
    assert reply.data["answer"]
    assert "may be for another kind of incident" in reply.text


def test_a_question_gets_the_passage_that_answers_it_and_no_steps(team):
    reply = team.work(RANSOMWARE, "stage containment", "guide do we need to reset krbtgt?")
    assert reply.data["answer"]["source"] == "ransomware.md"
    assert "twice" in reply.data["answer"]["text"]
    assert "twice" in reply.text[:300]
    assert "Source: document 'ransomware.md' › " in reply.text
    assert (reply.data["steps"], reply.codes) == ([], [])
    assert "krbtgt" in team.press(reply.button("Full section")).text


def test_pins_take_one_line_each_in_a_follow_up(team):
    reply = team.work(f"{RANSOMWARE} scenario:ransomware", "guide should we pay the ransom?")
    pins = reply.text.partition("Pinned for Triage\n")[2].splitlines()
    assert len(pins) == len(reply.ids(how="pinned")) > 0
    assert all("Source: " in line for line in pins)


@pytest.mark.parametrize(
    ("question", "codes"),
    [("what is our backup vendor's support number?", []), ("is it going to rain?", ["low_confidence"])],
)
def test_a_question_with_no_answer_gets_one_line(team, question, codes):
    reply = team.work(RANSOMWARE, f"guide {question}")
    assert reply.data == {"steps": [], "answer": None}
    assert (reply.codes, len(reply.text.splitlines())) == (codes, 1)
    assert reply.sources


def test_a_finding_stays_on_the_case_and_a_new_subject_leaves_it_for_one_turn(team):
    assert step_sources(team.work(RANSOMWARE, "guide we isolated the host")) == {"ransomware.md"}
    other = team.ask("guide an AWS access key was pushed to a public github repo, what do we do?")
    assert step_sources(other) == {"leaked-cloud-key.md"}
    assert "not from the case's own playbooks" in other.text
    assert step_sources(team.ask("guide ok, what's left to do?")) == {"ransomware.md"}


@pytest.mark.parametrize(
    ("title", "stage", "playbook"),
    [
        ("Mimikatz on HR-WS-3", "credential-access", "credential-theft.md"),
        ("DDoS against the checkout API", "impact", "denial-of-service.md"),
        ("Large upload to Dropbox from DB-02", "exfiltration", "data-exfiltration.md"),
        ("The CEO's laptop got hacked", "execution", "malware.md"),
        ("Linux server compromised", "execution", "compromised-linux-host.md"),
        ("XMRig on the Ubuntu build server", "impact", "compromised-linux-host.md"),
    ],
)
def test_a_case_starts_at_its_titles_stage_with_its_own_playbook(team, title, stage, playbook):
    assert team.ask(f"open {title}").data["stage"] == stage
    assert step_sources(team.ask("guide")) == {playbook}


def test_when_nothing_tells_the_stage_it_asks_and_offers_a_menu(team):
    reply = team.work("open Ticket 4471", "guide")
    assert (reply.data["steps"], reply.ids(how="pinned")) == ([], [])
    assert "What have you seen" in reply.text
    menu = reply.button("Choose a stage")
    assert (
        team.press({**menu, "text": f"{menu['text']} Command and control"}).data["stage"]
        == "command-and-control"
    )


def test_the_scenario_that_fits_is_offered(team):
    followed = team.press(team.ask(RANSOMWARE).button("Follow the Ransomware scenario"))
    assert followed.data["stage"] == "triage"
    assert team.ask("undo").data["stage"] == "impact"
    assert team.ask("stage 1 scenario:ransomware-drill").refusal == "unknown_scenario"


def test_evidence_of_a_later_stage_offers_the_move_and_of_an_earlier_one_does_not(team):
    later = team.work("open Mimikatz on HR-WS-3", "add T1567.002")
    assert team.press(later.button("Move to Exfiltration")).data["stage"] == "exfiltration"
    assert not [button for button in team.ask("add T1566.001").buttons if button["text"].startswith("stage")]


def test_a_playbook_can_be_chosen_and_then_chosen_again(team):
    assert team.work(RANSOMWARE, "playbook phishing").data["playbooks"] == ["phishing.md"]
    assert step_sources(team.ask("guide")) == {"phishing.md"}
    assert "already" in team.ask("playbook phishing.md").text
    assert team.ask("playbook auto").data["playbooks"][0] == "ransomware.md"
    assert "ransomware.md" in team.ask("playbook").ids("document")
    assert "Did you mean `phishing.md`?" in team.ask("playbook phising.md").text


def test_a_sentence_that_begins_with_playbook_changes_nothing(team):
    assert team.ask("playbook ransomware").verb != "playbook"
    assert team.ask("status").data["case"] is None
    before = team.ask(RANSOMWARE).data
    assert team.ask("playbook says to call legal").verb != "playbook"
    assert team.ask("status").data == before


def test_a_guest_learns_nothing_of_the_cases_private_playbook(install):
    team = install()
    team.add_playbook("vault.md", VAULT)
    question = "guide can we seal it during trading hours?"
    assert "payments stop" in team.work("open Odd use of keys", "playbook vault.md", question).text
    for text in ("guide", "playbook", "status", question, f"{question} detail:full"):
        assert "vault.md" not in str(team.ask(text, audience="external"))
        assert "payments stop" not in str(team.ask(text, audience="external"))


def test_with_no_embeddings_it_quotes_by_keywords(install):
    team = install(DEJAHUNT_EMBEDDINGS="none")
    reply = team.work(RANSOMWARE, "guide do we need to reset krbtgt?")
    assert "twice" in reply.data["answer"]["text"]
    assert "degraded" in reply.codes
    assert team.ask("guide is it going to rain?").data["answer"] is None


def test_hunt_for_this_keeps_the_questions_values_and_time(team):
    reply = team.ask("guide powershell on FIN-WS-0142 fetched a script from 203.0.113.47 in the last 2 hours")
    query = team.press(reply.button("Hunt for this")).data["queries"][0]["query"]
    assert all(part in query for part in ("203.0.113.47", "FIN-WS-0142", "ago(2h)"))
    assert team.ask("guide who has 198.51.100.7?").button("Hunt for this")["text"] == "hunt 198.51.100.7"


def test_the_name_of_a_tool_or_a_group_is_a_strong_match(team):
    tool = team.ask("guide we found cobalt strike")
    assert (tool.ids("software"), step_sources(tool), tool.codes) == (["S0154"], {"malware.md"}, [])
    group = team.ask("guide is this Scattered Spider?")
    assert (group.ids("group"), group.codes) == (["G1015"], [])


def test_an_unknown_detail_is_refused(team):
    assert team.ask("guide lsass detail:everything").refusal == "usage"


@pytest.mark.parametrize(
    ("drill", "choice", "question", "giveaway"),
    [
        ("ransomware-drill", "leave it on", "how do I contain this?", "isolate affected hosts through edr"),
        ("web-server-drill", "while it runs", "how do I get a copy of a deleted program?", "/proc/pid/exe"),
        ("web-server-drill", "Cut it off", "how do I contain the server?", "both ways"),
    ],
)
def test_guide_in_a_drill_does_not_reword_a_right_choice(team, drill, choice, question, giveaway):
    team.work(f"drill start {drill}")
    while choice not in str(team.knowledge.drills.open_in(team.channel).unsolved):
        team.work("drill next")
    for text in ("guide", f"guide {question}", f"guide {question} detail:full"):
        assert giveaway not in team.ask(text).text.lower()


def test_the_benchmark_counts_foreign_steps_and_missed_answers(team):
    labels = {"documents": ["phishing.md"], "new_documents": "^$"}
    turns = [
        {"ask": "guide", "kind": "next_steps", **labels},
        {"ask": "guide do we need to reset krbtgt?", "kind": "answerable", "phrases": ["thrice"], **labels},
    ]
    scores = ConversationScores(team._terminal)
    scores.play({"id": team.channel, "open": RANSOMWARE, "own": labels, "turns": turns})
    assert "no warning | 2 of 2" in scores.table()
    assert "answers them | 0 of 1" in scores.table()


def test_a_case_with_a_vague_title_takes_its_playbook_from_the_first_evidence(team):
    assert team.ask("open Suspicious activity on WS-3").data["playbooks"] == []
    reply = team.ask("note files on the share are encrypted and there is a ransom note")
    assert reply.data["playbooks"][0] == "ransomware.md"


MINER = "open XMRig miner on a Linux server"


def test_pins_for_another_kind_of_case_are_left_behind_more(team):
    reply = team.work(MINER, "guide do we have to rebuild it?")
    assert "ransomware.md" not in reply.text
    assert "ransomware.md" in team.press(reply.button("More")).text
    assert "suspicious-sign-in.md" not in team.work("stage eradication", "guide what now?").text
    assert "suspicious-sign-in.md" in team.ask("guide").text


def test_a_finding_that_matches_another_playbook_offers_to_add_it(team):
    reply = team.work(MINER, "guide its AWS access key was stolen and used to launch instances")
    added = team.press(reply.button("Add the playbook: Leaked cloud key"))
    assert added.data["playbooks"][:2] == ["compromised-linux-host.md", "leaked-cloud-key.md"]
    assert team.ask("guide should i delete the access key?").data["answer"]["source"] == "leaked-cloud-key.md"
    assert "already" in team.ask("playbook add leaked-cloud-key.md").text
    assert "leaked-cloud-key.md" not in team.ask("undo").data["playbooks"]


def test_a_question_about_what_happened_gets_the_way_to_find_out(team):
    reply = team.work(MINER, "guide how did the attacker get in?")
    assert "To find the way in" in reply.data["answer"]["text"]
    assert team.ask("guide did they add a rootkit?").text.startswith("To find out:")


@pytest.mark.parametrize(
    "question", ["should we move this app to kubernetes?", "how do i tune ssh for speed?"]
)
def test_everyday_it_gets_no_answer_though_it_shares_the_playbooks_words(team, question):
    assert team.work(MINER, f"guide {question}").data == {"steps": [], "answer": None}


def test_a_plain_change_of_subject_needs_no_technique(team):
    assert step_sources(team.work(MINER, "guide laptop left in a taxi")) == {"lost-device.md"}


def test_named_malware_takes_the_playbook_for_its_kind(team):
    assert team.ask("open Qakbot on a sales laptop").data["playbooks"][0] == "malware.md"


def test_what_a_technique_is_comes_from_attack(team):
    reply = team.ask("guide what is lsass dumping")
    assert (reply.data["answer"], reply.ids(how="named")) == (None, ["T1003.001"])


@pytest.mark.parametrize("title", ["We got hacked", "FIN-WS-0142 compromised"])
def test_that_something_is_compromised_tells_no_kind_of_incident(team, title):
    reply = team.ask(f"open {title}")
    assert reply.data["playbooks"] == []
    assert "looks like" not in reply.text


def test_what_an_attacker_does_out_of_sight_is_not_offered_as_evidence(team):
    assert "T1586" not in str(team.ask("open Business email compromise").buttons)


@pytest.mark.parametrize(
    "title", ["Risky user in Entra ID", "Impossible travel for j.smith", "svc_backup account is compromised"]
)
def test_a_stolen_account_starts_at_initial_access(team, title):
    data = team.ask(f"open {title}").data
    assert (data["stage"], "suspicious-sign-in.md" in data["playbooks"]) == ("initial-access", True)


def test_a_question_that_is_passed_on_or_comes_with_circumstances_is_answered(team):
    team.work("open Ransomware on FS-02, shares encrypted")
    assert "executives" in team.ask("the boss is asking if we should pay").data["answer"]["text"]
    asked = team.ask("do we need to reset krbtgt? svc-backup runs the nightly tape job in Leeds")
    assert "twice" in asked.data["answer"]["text"]


def test_a_step_that_begins_with_otherwise_is_quoted_with_its_condition(team):
    team.work("open Cryptominer on a Linux server")
    answer = team.ask("should I remove the account's cron jobs and kill its processes?").data["answer"]
    assert "that they did not. Otherwise remove" in answer["text"]


def test_a_case_is_hunted_by_what_it_is_about_and_not_by_a_stage_that_was_inferred(team):
    team.work("open XMRig cryptominer on a Linux server")
    hunted = team.ask("hunt").ids(kind="technique")
    assert any(key.startswith("T1496") for key in hunted)
    assert "T1486" not in hunted


def test_reported_work_does_not_start_the_recovery(team):
    reply = team.work(RANSOMWARE, "edr isolate on FIN-WS-0233 went thru 03:12")
    assert "Reconnect" not in reply.text


def test_a_finding_that_only_loosely_fits_another_playbook_stays_with_the_case(team):
    reply = team.work(RANSOMWARE, "it was calling out to 203.0.113.140 port 8443")
    assert step_sources(reply) == {"ransomware.md"}


def test_a_doubtful_playbook_is_named_before_its_steps_and_a_sure_one_is_not(team):
    assert team.ask("guide someone left a usb stick in the car park").text.startswith("From the playbook")
    assert team.ask("guide ransom note on the file server").text.startswith("Next steps")


def test_shorthand_still_asks_a_question(team):
    assert team.work(RANSOMWARE, "shud we pay the ransom").data["answer"]

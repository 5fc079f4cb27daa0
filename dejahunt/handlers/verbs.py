"""The one table of verbs. Parsing, help and the command line all follow it."""

from dejahunt.handlers.grammar import Effect, Verb

# fmt: off
JOBS = {
    "Ask": [
        Verb("guide", "[TEXT]", "Next steps and references for this stage, or for a question",
             "guide lsass was dumped on a workstation", "guide:guide", searches=True),
        Verb("seen", "[TEXT]", "Whether the team has met this before, and how that ended",
             "seen 203.0.113.47", "seen:seen", searches=True),
        Verb("map", "TEXT", "The likeliest techniques for an alert, command line or report",
             "map vssadmin delete shadows /all /quiet", "mapping:map_text", searches=True),
        Verb("show", "ID | man NAME", "One technique, playbook, man page, case or incident",
             "show T1003.001", "show.lookup:show"),
        Verb("help", "[VERB|all]", "The verbs, or how to use one",
             "help stage", "help:explain"),
    ],
    "Sentinel": [
        Verb("incidents", "[last:7d] [severity:high]", "The workspace's newest incidents",
             "incidents last:24h severity:high", "sentinel.lists:incidents"),
        Verb("incident", "NUMBER|TITLE [last:90d] [severity:high]", "One, with its alerts and entities",
             "incident 42", "sentinel.incident:incident"),
        Verb("alerts", "[last:7d] [severity:high]", "The newest alerts",
             "alerts last:6h", "sentinel.lists:alerts"),
        Verb("trend", "[last:7d] [severity:high]", "Incidents over time, as bars",
             "trend last:30d", "sentinel.charts:trend"),
        Verb("top", "[last:7d] [severity:high]", "The most targeted users, hosts and addresses",
             "top severity:medium+", "sentinel.charts:top"),
    ],
    "Hunt": [
        Verb("hunt", "[TEXT] [on:sentinel|defender|cbc|xql|s1|all] [last:3d]",
             "Checked queries for a behaviour, indicators, the alert above or this case",
             "hunt RDP in the last 3 days except from 10.0.0.5", "hunt.hunt:hunt", searches=True),
        Verb("check", "QUERY [on:PLATFORM]", "What is wrong with a query, without running it",
             "check DeviceProcessEvents | where FileNme == 1", "hunt.check:check"),
    ],
    "Work a case": [
        Verb("open", "[TITLE] [scenario:ID] [tlp:LEVEL] [incident:N]",
             "Start a case here, from a Sentinel incident if you like, or name the untitled one",
             "open Ransomware on FIN-WS-0142 scenario:ransomware", "case.opening:open_case", Effect.CHANGES,
             prepare="sentinel.opening:fetch_for_case"),
        Verb("stage", "[ID|N|next|back]", "List the stages, or move to any of them",
             "stage credential-access", "stage:stage", Effect.CHANGES_IF_GIVEN),
        Verb("add", "[TEXT]", "Take indicators and technique IDs from a paste, or from the alert above",
             "add 203.0.113.47 host:FIN-WS-0142 T1003.001", "case.evidence:add", Effect.CHANGES),
        Verb("drop", "VALUE [REASON]", "Remove indicators or techniques",
             "drop 192.0.2.53 our own resolver", "case.evidence:drop", Effect.CHANGES),
        Verb("note", "TEXT [at:TIME]", "Add to the timeline, in UTC",
             "note first logon from the VPN at:02:14", "case.note:note", Effect.RECORDS),
        Verb("done", "STEP", "Tick steps off by their numbers",
             "done 1 2", "case.done:done", Effect.CHANGES),
        Verb("tlp", "[LEVEL]", "Mark the case clear, green, amber, amber+strict or red",
             "tlp red", "case.tlp:tlp", Effect.CHANGES_IF_GIVEN),
        Verb("undo", "", "Reverse your last change",
             "undo", "case.undo:undo", Effect.CHANGES),
    ],
    "Hand over and finish": [
        Verb("status", "", "Where the case stands",
             "status", "case.status:status"),
        Verb("cases", "", "The open cases",
             "cases", "case.listing:list_cases"),
        Verb("owner", "[@WHO]", "Say who is in charge",
             "owner me", "case.people:owner", Effect.CHANGES_IF_GIVEN),
        Verb("handoff", "[@WHO]", "One screen for the next shift, and its new owner",
             "handoff", "case.people:handoff", Effect.CHANGES_IF_GIVEN),
        Verb("close", "tp|fp|benign|dup LESSON [share:yes]", "End the case with a verdict and a lesson",
             "close fp The backup agent reads LSASS every night", "case.closing:close", Effect.CHANGES),
        Verb("reopen", "", "Open the last closed case again",
             "reopen", "case.closing:reopen", Effect.CHANGES),
        Verb("export", "md|html|csv|stix|navigator|scenario [CASE]", "The case as a file, or as a drill",
             "export html", "case.export:export_case"),
    ],
    "Drill": [
        Verb("drill", "start ID [#CHANNEL…] | next|back|pause|resume|status|end",
             "Run an exercise, here or for a class. Alone, it lists them",
             "drill start ransomware-drill #team-1 #team-2", "drill.command:drill", Effect.CHANGES_IF_GIVEN,
             looks=("list", "status"), for_anyone=True),
        Verb("answer", "TEXT", "Answer the open question, and be marked in private",
             "answer B", "drill.play:answer", Effect.RECORDS, for_anyone=True),
        Verb("hint", "", "Get a hint for your team, which costs points",
             "hint", "drill.play:hint", Effect.CHANGES, for_anyone=True),
    ],
}
# fmt: on

VERBS = {verb.name: verb for verbs in JOBS.values() for verb in verbs}

# What a timer runs. Nobody can type it.
TIMER = Verb("timer", "", "", "", "drill.control:release", Effect.CHANGES, for_anyone=True)

# The verbs that work where a drill is running, each with its handler there if that is another.
IN_A_DRILL = {
    **dict.fromkeys(
        ["seen", "map", "show", "help", "hunt", "check", "cases", "drill", "answer", "hint", "timer"]
    ),
    "guide": "drill.guide:guide",
    "status": "drill.status:team_status",
    "stage": "drill.status:stage",
    "note": "drill.play:note",
    "add": "drill.play:note",
}

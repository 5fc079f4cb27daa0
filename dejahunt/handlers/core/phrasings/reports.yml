# Ways to ask where things stand. docs/asking.md explains the notation.
status: |
  where are we
  where do we stand on this
  what do we have so far
  what's the current state of the case
  who is the owner
  who's on this
  who is leading this incident
  who has this case
  what stage are we at
  which phase is this in
  what iocs do we have
  list the indicators we collected
  what's been done already
  which steps are still open
  what's left to do on the list
  which hosts are affected so far
  what evidence is in the case
  what's the tlp on this
  is this case still open
  how far along are we
  any progress?
  show me the case
  give me the status
  status update pls
  what is the situation now
  have we isolated $host yet?
  did anyone tick off the backups
  is $host contained yet
  what have we recorded
  who's in charge here
  which accounts are marked compromised
  show me the timeline
  who owns this
  whose case is this
  who's handling it
  sitch?
  what's the latest
  how are we doing
  what have we got
  what's in scope
  which machines are involved
  how many iocs have we got
  remind me what we've done
  what's still outstanding
  what tasks are open
  who is doing what
  anything outstanding?
  what's the case number
  did we do the memory capture already
  has anybody called the lead
  current stage?
  where is this at
  how many of the steps have been ticked off so far?
  remind me which hosts and ips are attached to this
  any action items pending as of now?
  how far along is the checklist
  did anyone do step 1 already or is that on me
  state of play
  who is even running this
  which indicators we have found until now?
  lay out the events of this case in order
  can i view the case log, entry by entry?
  give me the timeline
  timeline please
  what's on the timeline
  can i see the timeline so far
  is this contained
  is the case closed now
  what's still not contained
  which hosts still need isolating
  which iocs do we need to block
  list the indicators so i can pass them on
summary: |
  summarise the incident
  what do we know so far
  what do we know at this point
  can you sum this up
  catch me up
  i just joined, what did i miss
  tl;dr please
  tldr of the case
  give me a sitrep
  recap of the case
  bring me up to speed
  write an update for management
  i need something to send to the ciso
  exec summary please
  draft a few lines for the board
  boss wants an update, non technical
  brief me
  what do i tell leadership about where this stands
  write up what happened so far
  short overview for the director
  situation report
  what's the story so far
  can you write a status report for the stakeholders
  fill me in, just came on shift
  make a resume of this incident for my manager
  one paragraph for the cio
  give me the rundown
  prepare a briefing for the execs
  summary for the boss
  what do i tell the cto
  can i get a quick recap
  sum it up in three lines
  the exec team is asking, what do i say
  need a management update
  tell me the whole story
  explain the incident to me like i'm the cfo
  write a summary for the handover
  what happened on this shift, the next one is asking
  what went on overnight, i have to brief the day team
  what happened so far
  give me the short version
  draft a status email
  i was asleep, what's happened
  overview pls
  not reading all those messages, tldr?
  i was at lunch, what did i miss?
  just been dragged into this channel, what has happened?
  give me the bluf on this incident
  can you do a resume of everything until now?
  1 lines for the board, go
  my chief wants a synthesis of the incident
  give me something for the boss
stats: |
  how many incidents did we have {this month}
  what are our noisiest alerts
  which rules give the most false positives
  show me our numbers for {the last 30 days}
  what's our false positive rate
  team metrics please
  how many cases did we close {last week}
  which techniques do we see most
  how did we do {this quarter}
  give me the statistics
  what should we tune first
  monthly figures for the soc
  which detections waste most of our time
  how many true positives {in the past 90 days}
  breakdown of verdicts
  where are the gaps in our playbook coverage
  kpis for {the last 7 days}
  how noisy have we been {this week}
  top false positive rules
  how many alerts were harmless {last month}
  what fires most often
  give me the team's stats
  report on our workload {this year}
  what do we get hit with most
  which alerts bother us most often?
  how are we doing {this month}
  how has the team done {this week}
  how was {last month}
cases: |
  what cases are open
  list all open cases
  show me the active investigations
  what other cases have we got going
  anything else open right now?
  what's the team working on
  how many cases are open at the moment
  which incidents are still ongoing
  what's on our plate
  any other live cases
  what's in the queue
  what am i inheriting from the last shift
  do we have open investigations
  give me the case list
  what are we handling today
  are there unfinished cases
  which cases are mine
  what's still in flight across the channels
  open cases?
  what's active
  what have we got open
  any cases open
  everything that is currently open
  what are people busy with
  list the ongoing incidents
  what's still being investigated
  how many fires have we got burning?
  roll call of all active incidents
  i need to see every case that isn't closed yet
  any live incidents tonight or is it quiet
  what has the team got on its plate today
  what's on the board, did day shift leave me any cases
  are we juggling other incidents at the same time as this?
  kindly share all unresolved cases with their owners
  how many investigations we have in progress?
  lost track of which incidents are still active
  how much is still open
export: |
  give me a report of this case
  can i get this as {html}
  i need the iocs as a {csv}
  download the case
  make a {stix} bundle
  generate the incident report
  save the timeline as {markdown}
  send me a {navigator} layer
  dump the indicators to a {spreadsheet}
  i need a file for the auditors
  can you export this
  {pdf} of the case please
  turn this case into a {drill}
  make a training {scenario} out of this
  produce the final write-up as a document
  package the iocs for our partner in {stix}
  get me the {att&ck heatmap} for this case
  something i can attach to the ticket
  put everything in an {excel} file
  i want a printable report
  ioc list as a file for the firewall team
  spit out an {md} report
  {html} please
  write this up as a report i can send
  give me the indicators in {csv}
  i need this in {markdown} for the wiki
  {stix} for the isac
  can i download the timeline
  make the post-incident report
  create a {navigator} file
  save this as a file
  make an {exercise} from this incident
  the firewall team wants the iocs in something they can open in {excel}
  dump every indicator to a {comma separated} file
  time for the paperwork. could you put together the final incident report?
  our tip only takes {stix}, so package the case that way
  please provide the post-mortem document for this case

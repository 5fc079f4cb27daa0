# Ways to ask for a case, or a channel, to be changed. docs/asking.md explains the notation.
open: |
  start a case for this
  let's open a case
  can you create a case for {the phishing wave}
  new case: {miner on $host}
  raise an incident for {ransomware on $host}
  spin up an investigation into {the vpn logins}
  this is real, make it a case
  we need a ticket for this
  declare an incident
  please open a new case called {stolen cookie}
  track this as an incident
  escalate this to a case
  kick off a case about {$user mailbox compromise}
  begin investigation of {a web shell on $host}
  make case for this alert pls
  i want to start tracking {the leaked key}
  file a new incident named {lost laptop}
  looks bad, let's get a case going
  turn this alert into a case
  set up a case, {someone is spraying passwords}
  log a new incident: {data sent to mega}
  make this a case
  get a case open for {suspected bec}
  we should open an incident
  can we start a case on {the okta alerts}
  create incident {malware on $host}
  i need a new case, {usb data theft}
  let's investigate this properly, open one
  start tracking this
  new incident please
  raise a ticket on this alert
  {payroll got phished}. best get a case going
  i am declaring an incident: {customer database exposed on the internet}
  need to start a case about {a leaked token}
  this deserves a proper case
  stand up a new incident, subject: {ddos against the portal}
  i'd like us to formally begin investigating {the missing export}, please set up the case
  case please
  let us open one case for {the invoice fraud}
rename: |
  call this case {ransomware in finance}
  change the title to {akira on $host}
  retitle it {payroll phishing}
  the case should be named {stolen session cookie}
  let's name this one {operation night owl}
  can you rename the case to {insider data theft}
  new title: {domain compromise}
  title is wrong, make it {bec at accounts payable}
  set the case name to {miner on build servers}
  update the name of the incident to {lockbit on the file servers}
  better name would be {vpn brute force}
  rename this {qakbot outbreak}
  rename it as {supplier fraud}
  we should call it {the $host incident} instead
  pls change case title into {wiper attack}
  the heading should say {extortion attempt}
  change the name to {emotet on $host}
  call it {finance phishing wave}
  title should be {qakbot via html smuggling}
  the title is misleading, use {session theft}
  rename the case to {black basta intrusion}
  rename this case {cryptominer on k8s}
  make the title {data leak at supplier}
  this isn't {phishing} any more, call the case {account takeover}
  redesignate this incident as {operation cold harbor}
  i would like that the case is called {file server outage}
  this should go by {wiper at the warehouse}
  please have the incident titled {storage disruption}
  the subject line of the case is wrong, correct would be: {extortion via $host}
  who named this. change it to {share lockout}
  call it {fake support call on $host}
  name it {payroll phishing, finance team}
stage: |
  move to {containment}
  we're in {recovery} now
  let's go to {eradication}
  next stage
  next phase please
  advance the case
  go back a stage
  switch to {lateral movement}
  we are at the {exfiltration} stage
  set the phase to {initial access}
  time to start {containment}
  moving on to {recovery}
  jump to stage {1}
  this is {credential access} now, update the stage
  on to the next one
  we're done with triage, move on
  can we proceed to {eradication}
  put the case in {persistence}
  return to the previous phase
  bump it to {impact}
  we pass now to the phase of {containment}
  ready for {recovery}
  entering {containment}
  back to {triage}
  let's start {recovering}
  we're containing now
  go to {recovery}
  change stage to {lateral movement}
  phase is {eradication} from here
  take us to {containment}
  onto {recovery}
  next one please
  move forward
  step back to {initial access}
  we have reached {exfiltration}
  skip ahead to {recovery}
  containment is finished, next phase
  put us in {containment}
  nothing left to do in this stage, bump us along one
  let's switch over to {lateral movement}
  the case still says {triage} but really we're doing {recovery}, fix that
  -> {eradication}
playbook: |
  use the {ransomware} playbook for this case
  switch the playbook to {phishing}
  wrong playbook, this is {malware}
  follow the {brute force} runbook instead
  set the case's playbook to {data exfiltration}
  we should be on the {credential theft} playbook
  attach the {mailbox compromise} playbook
  pick the playbook automatically
  which playbook are we using
  what runbook is this case following
  this is the wrong playbook
  that playbook doesn't fit
  these steps are for something else, wrong runbook
  it isn't {phishing}, why that playbook
  can we use a different playbook
owner: |
  i'll take this
  i'll take task b
  assign c to $who
  $who can do task a
  i'm taking over
  assign it to me
  this one is mine
  i've got it
  make $who the owner
  $who is leading this now
  assign the case to $who
  put $who in charge
  $who owns this
  i will be incident commander
  set me as lead
  give it to me
  $who is running point
  change the owner to $who
  i'm on it, put my name on the case
  let me own this one
  $who will be responsible for the case
  claiming this
  reassign to $who
  i'll take it
  i own this now
  leave it with me
  i'll handle this one
  $who will lead
  give this case to $who
  $who is the ic
  make me owner
  owner is $who
  i am taking this case
  $who has the lead on this
  put me down as owner
  i have command
  going forward i want $who leading this incident
  ownership should be with $who
  dibs, stick my name on it
  fine, nobody else wants it, it's mine
  would you pop $who down as case lead?
  we need one accountable person here and that's $who
  please allocate this ticket to myself
  i take the responsibility for this incident
handoff: |
  hand over to $who
  handing this off to $who
  my shift is over, $who takes it from here
  pass the case to $who
  i'm going home, give it to $who
  transfer to $who for the night
  $who is taking over from me
  over to you $who
  end of shift, brief $who
  do the handover for $who
  i'm off, $who has it
  shift change, $who is next
  signing off, leaving this with $who
  prepare the handover
  i need handover notes for the next shift
  can you hand it to the night shift
  going to bed, $who picks this up
  handover to $who
  $who takes over now
  handing to $who, i'm done for today
  off to sleep, $who is covering
  passing this to $who
  $who it's yours, my shift ended
  can $who take this over, i have to leave
  giving this to $who for the day shift
  clocking out. $who is my relief, brief them and give them the case
  i finish for today, $who continues from here
  end of watch. turning this over to the oncoming crew
  my shift ends now, the case stays with $who until tomorrow
  clocking off. $who your problem now
tlp: |
  make this tlp {red}
  set tlp to {amber}
  this should be {red}
  mark the case tlp:{green}
  keep this confidential
  restrict this case, it's sensitive
  lower it to {amber}
  classify as {amber strict}
  raise the tlp to {red}
  this is tlp {clear}, share freely
  nobody outside this channel should see this
  lock the case down, need to know only
  change the marking to {green}
  treat everything here as {red}
  downgrade to tlp {white}
  bump the sensitivity to {amber+strict}
  can we go {red} on this one
  make it {red}
  tlp should be {green}
  this is sensitive, tlp {red}
  {amber} is enough for this
  set it to tlp:{amber}
  hr matter, keep it restricted
  mark this {red} please
  we can relax this to {green}
  need-to-know only. nothing from this case leaves the room
  it's all in the press anyway, lower the tlp to {clear}
close: |
  false positive, close it
  close this out, {it was the backup agent}
  it's a false alarm, {just the scanner}
  we're finished, true positive, {lesson is to enforce mfa}
  wrap it up as benign, {the admin was testing}
  resolve as duplicate of {$record}
  mark it fp and close
  let's close the case
  this was {an authorised pentest}, shut it
  all done here, close as true positive
  case closed
  {the usual backup job} again, bin it
  {same old noise}, dismiss it
  dupe of {yesterday's case}, close
  you can close, {expected behaviour from the patch tool}
  end the investigation, real attack, {patch the vpn sooner}
  nothing here, it's an fp
  incident is over, archive it
  can we close this one as benign
  not a threat, {it was it support}, dismiss it
  confirmed tp, resolved, {we learned that backups must be offline}
  pls finish the case, it was false
  same as the other ticket, close as dup
  that's a wrap, {all restored}
  benign, {red team exercise}
  close it as a false positive
  fp, {it was the inventory agent}
  it's benign, close it
  we can close this, true positive
  shut this one down, {nothing malicious}
  finish the case as a duplicate
  mark as resolved
  that's it, we're done, close the incident
  close the case, {lesson: block iso attachments}
  turned out to be {a scheduled test}, close it off
  real incident, all cleaned up, close
  calling it a false positive
  write it off as noise
  that's us finished. genuine attack, so wrap the case up
  the whole thing was a false alarm. shut the case
  {somebody already opened one for the same thing}, kill this one as a dupe
  {this was legitimate maintenance}. let's put the case to bed
  stand down and archive the incident. {confirmed hostile, fully remediated}
  this ticket is a double of {the one from monday}, it can be closed
  confirmed as true positive and we may proceed for closure. takeaway is that {the vpn needs mfa}
  {bad signature}. fp, we're done here
  we can terminate the case, {it was legitimate activity of the admin}
  real one, close it. lesson: {enforce token protection}
  {everything is rebuilt and restored}. close this, real attack, {they came in over the vpn}
  {hosts are reimaged and passwords reset}, so close it as a true positive, {the edge device was unpatched}
  we're done here, it was real, {a phishing page stole the session}
  that's us finished, genuine compromise, {the key was in a public repo}
  {all cleaned up and the user is back at work}, you can close the case
  {i checked with the owner and it was planned work}. close it
  nothing more to do on this one, it was a real infection
  not a false positive, close it. {the password had leaked}
  wrap this up as confirmed
  wrap this up
  close it out
reopen: |
  open the case again
  we closed it too early
  it's back, reopen the case
  can you reopen that
  unclose it
  bring the closed case back
  reactivate the last incident
  change the verdict to true positive
  wrong verdict, that was a real attack
  wait no, it wasn't a false positive
  we closed that with the wrong verdict
  i need to correct the verdict
  wait no, that was a real attack
  no no, i said it was not a false positive
undo: |
  undo that
  oops, take that back
  revert my last change
  scratch that
  that was a mistake, reverse it
  wrong button
  cancel what i just did
  roll that back
  delete my last note
  i didn't mean to do that
  never mind, put it back how it was
  ctrl z
  sorry wrong case, remove what i just added
  can you undo the last thing
  ignore my last entry
  my bad, retract that
  whoops wrong channel
  go back, i ticked the wrong one
  take that back
  revert that
  undo my last
  oops
  wait no, reverse that
  i made a mistake, cancel it
  that last one was wrong
  remove my last change
  unmark that, i was too quick
  wrong step, untick it
  please reverse my previous change, it was an error
  by mistake i updated that, kindly roll it back
  can we pretend i never did that
watch: |
  triage every alert in this channel
  keep an eye on this channel
  start watching for alerts here
  look at new alerts automatically from now on
  stop watching this channel
  turn off auto triage
  quit replying to every alert
  enable automatic triage
  monitor the alerts that get posted here

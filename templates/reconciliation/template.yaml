summary: make a CSV ledger agree with a closed statement
blanks:
  ledger:
    { ask: "Which CSV file, with the columns account and amount, may be corrected?", draft: ledger.csv, exists: true }
  statement: { ask: "Which one is the closed statement?", draft: statement.csv, exists: true }
answers:
  byHand: Accepting each correction
  find: Take the first account that the check prints as MISMATCH
  action: Correct rows of {{ledger}}
  gate: [Posting a correction to the books]
  convention: [Name the evidence for each corrected row]
loop:
  goal: Each account's total in {{ledger}} equals its total in {{statement}}
  not: Do not add a balancing row, or copy the statement
  checks:
    totals:
      run: node {{folder}}/totals.mjs {{ledger}} {{statement}}
  scope:
    edit: ["{{ledger}}"]
    protect: ["{{statement}}"]
  budget: { attempts: 5 }

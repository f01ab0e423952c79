# The same booking, planned by the model.
android:
  launch: com.example.railhop
agent:
  cache:
    id: goals
tasks:
  - name: Book a ticket
    flow:
      - ai: sign in as "ada@example.com" with password "correct-horse"
      - ai: book a ticket to Porto
      - aiAssert: the total is "€59.00"

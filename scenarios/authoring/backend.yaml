# Data, a backend and exact checks. It runs once for each row of travellers.csv.
# BACKEND must answer GET /code?user=EMAIL with {"code": "…"}, and take POST /orders.
name: Book with a one-time code
env: { BACKEND: "http://localhost:8080" }
examples: travellers.csv
device: { orientation: portrait, darkMode: true }

android:
  launch: { uri: com.example.railhop, restart: true }

tasks:
  - name: sign in
    flow:
      - http: ${BACKEND}/code?user=${row.email}
        name: login
        secret: true
      - aiInput: the Email field
        value: ${row.email}
      - aiInput: the Password field
        value: ${login.body.code}
      - aiTap: the Sign in button

  - name: book
    flow:
      - aiTap: the Find trains button
      - aiTap: the Book button of ${row.city}
        scroll: down
      - aiTap: the Confirm button
      - aiWaitFor: the screen shows "Booking confirmed"
      - aiNumber: the total
        name: total
      - assert: ${total} == ${row.return} / 2
      - http: ${BACKEND}/orders
        json:
          user: ${row.email}
          total: ${total}
        status: 201
      - setDevice: { network: off }

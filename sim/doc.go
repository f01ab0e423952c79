// Package sim is a simulated Android phone and a stand-in vision model, for
// tests, the demo and benchmarks. Both run in process and are reached as the
// real ones are: the phone through the adb server's protocol, the model through
// an OpenAI-compatible HTTP API.
//
//	lab, err := sim.Start(sim.Options{}) // one phone, its server and a model
//	defer lab.Close()
//	... // run something with lab.Getenv, or lab.Server.Addr()
//	lab.Phone.Facts().Bookings // what really happened
//
// # The app
//
// A phone starts on its launcher, or on PhoneOptions.Screen. Its app is Railhop
// ([App]), which sells train tickets. Stopping the app signs out; clearing its
// data also forgets tickets and the profile. These are the screens, and the
// names of their elements as [Facts] records them and as the model knows them:
//
//	Launcher  Railhop icon, Settings icon
//	SignIn    Email field, Password field, Sign in button (Enter does the same), error message.
//	          Any email with an @ and any password but "wrong" lead to Home.
//	Home      greeting ("Hello, ada"), carousel, Alps card, Coast card, Lakes card, Fjords card,
//	          Islands card, Find trains button, My tickets button, Profile button, Map button,
//	          Wallet button, Sign out button
//	Trains    Search field, train list, and for each of [Cities] (Lisbon, Porto, Madrid, Seville,
//	          Paris, Lyon, … Oslo, … Zagreb): Lisbon row, price of Lisbon, Book button of Lisbon.
//	          Book opens the confirm dialog: Cancel button, Confirm button.
//	Ticket    heading ("Booking confirmed"), destination, seat, total ("€42.00" for Lisbon),
//	          Done button (back to Home, so that a scenario can go round for ever)
//	Tickets   ticket count ("2 tickets"), Clear all button (toast "Tickets cleared")
//	Profile   Name field, Card number field, Notes field (many lines), Newsletter switch,
//	          Promo code button, Save button (toast "Profile saved"; under the keyboard while that shows).
//	          The promo dialog: Code field, Cancel button, Apply button.
//	Map       map, pin, drop zone, last gesture ("double tap")
//	Wallet    balance. The window is secure.
//	Settings  Android's: Search settings button (to a Search field), Network & internet row,
//	          Battery row, Display row, About phone row, and more rows to scroll to
//	Lock      PIN field
//
// Inner screens have a Back button. Anywhere there may be a toast, the keyboard,
// the spinner, the clock, or the offer dialog ("Summer sale") with its Not now
// button. A screen is an element too: the sign-in screen, the home screen, the
// trains screen, the ticket screen, and so on. In the view hierarchy an element
// has its visible text and an id made of its name, such as
// com.example.railhop:id/sign_in_button.
//
// # The model
//
// The stand-in finds the picture that it is sent among those that simulated
// phones have captured, and answers about that picture. Letter case, "the" and
// the wording around these forms do not matter. NAME is an element, and X is text
// in "double", 'single' or [square] quotes.
//
//	Targets     NAME, as in "the Book button of Porto" (also "for Porto");
//	            the first, last or cheapest Book button (evidence: position)
//	Statements  the screen shows X · the screen does not show X
//	            NAME shows X (or says, contains, reads) · NAME is X (exactly) · NAME is empty
//	            NAME is visible · NAME is not visible · NAME is on · NAME is off
//	            also as questions: is NAME visible? · is NAME on?
//	Queries     NAME: its text, or the number in it if a number is asked for
//	            the destinations (a list) · the trains (a list of {city, price})
//	            the clock (evidence: status-bar) · today's date (evidence: clock)
//	Goals       sign in as X with password X · book a ticket to Porto · sign out
//	            open Railhop · open the profile screen (trains, tickets, map, wallet, home)
//	            open Settings · open the Battery page (or another of its rows)
//	            turn on NAME · turn off NAME · type X into NAME · tap NAME
//
// A goal finds its own way: it launches the app, goes back, scrolls, waits for a
// spinner and closes the offer. Words that the model does not understand are
// listed by [Model.Unknown].
package sim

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
// A phone starts on its launcher, or on PhoneOptions.Screen. Its app is Railhop
// ([App]). "droidscene simulator --describe" prints [Description]: the screens,
// the names of their elements as [Facts] records them, and the wording that the
// stand-in understands.
//
// The stand-in finds the picture that it is sent among those that simulated
// phones have captured, and answers about that picture. Its evidence is "position"
// for the first, last or cheapest Book button, "status-bar" for the clock and
// "clock" for today's date. Words that it does not understand are listed by [Model.Unknown].
package sim

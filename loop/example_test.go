package loop_test

import (
	"context"
	"fmt"
	"image"
	"log"

	"droidscene/action"
	"droidscene/adb"
	"droidscene/loop"
	"droidscene/sim"
)

// simulated stands in for loop.Connect, which uses a real phone and the environment.
func simulated(ctx context.Context, screen sim.Screen, o loop.Options) (*loop.Agent, *sim.Lab) {
	lab, err := sim.Start(sim.Options{Phones: []sim.PhoneOptions{{Screen: screen}}})
	check(err)
	agent, err := loop.ConnectWith(ctx, lab.Getenv, o)
	check(err)
	return agent, lab
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func Example() {
	ctx := context.Background()
	agent, lab := simulated(ctx, sim.Launcher, loop.Options{})
	defer lab.Close()
	defer agent.Close()

	check(agent.Launch(ctx, sim.App))
	check(agent.Input(ctx, "the Email field", "ada@example.com"))
	check(agent.Input(ctx, "the Password field", "open sesame"))
	check(agent.Tap(ctx, "the Sign in button"))
	check(agent.Act(ctx, "book a ticket to Lisbon"))
	check(agent.Assert(ctx, `the screen shows "Booking confirmed"`))
	total, err := loop.Query[float64](ctx, agent, "the total")
	check(err)
	fmt.Println(lab.Phone.Facts().Bookings, total)
	// Output: [Lisbon] 42
}

func ExampleQuery() {
	ctx := context.Background()
	agent, lab := simulated(ctx, sim.Trains, loop.Options{})
	defer lab.Close()
	defer agent.Close()

	type train struct {
		City  string  `json:"city"`
		Price float64 `json:"price"`
	}
	trains, err := loop.Query[[]train](ctx, agent, "the trains")
	check(err)
	fmt.Printf("%+v\n", trains[0])
	// Output: {City:Lisbon Price:42}
}

func ExampleCustomAction() {
	tripleTap := loop.CustomAction{
		Def: &action.Def{
			Name: "TripleTap", Help: "Tap an element three times.", Planner: true,
			Params: []action.Param{{Name: "locate", Kind: action.Target, Required: true, Help: "the element"}},
		},
		Run: func(ctx context.Context, dev *adb.Device, _ action.Call, at map[string]image.Point) (any, error) {
			for range 3 {
				if err := dev.Tap(ctx, at["locate"]); err != nil {
					return nil, err
				}
			}
			return nil, nil
		},
	}
	ctx := context.Background()
	agent, lab := simulated(ctx, sim.Profile, loop.Options{Custom: []loop.CustomAction{tripleTap}})
	defer lab.Close()
	defer agent.Close()

	_, err := agent.Run(ctx, "TripleTap", action.Args{"locate": "the Newsletter switch"})
	check(err)
	fmt.Println(lab.Phone.Facts().Taps)
	// Output: [Newsletter switch Newsletter switch Newsletter switch]
}

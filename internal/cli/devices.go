package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"text/tabwriter"
	"time"

	"github.com/urfave/cli/v2"

	"droidscene/adb"
	"droidscene/internal/report/text"
	"droidscene/internal/suite"
)

// An attached device is one line of "devices".
type attached struct {
	Serial  string `json:"serial"`
	State   string `json:"state"`
	Model   string `json:"model,omitempty"`
	Release string `json:"release,omitempty"`
	API     int    `json:"api,omitempty"`
	Server  string `json:"server"`
	Trouble string `json:"trouble,omitempty"`

	server  *adb.Server
	listing adb.Listing
}

// listDevices asks every server, after connecting the first to each host:port among serials.
// What the others list is returned along with one's error.
func listDevices(ctx context.Context, servers []*adb.Server, serials ...string) ([]attached, error) {
	var faults []error
	for _, serial := range serials {
		if adb.IsNetworkSerial(serial) {
			faults = append(faults, servers[0].Connect(ctx, serial))
		}
	}
	all := []attached{}
	for _, server := range servers {
		listings, err := server.Devices(ctx)
		faults = append(faults, err)
		for _, l := range listings {
			all = append(all, attached{Serial: l.Serial, State: l.State, Model: l.Model, Server: server.Addr, server: server, listing: l})
		}
	}
	return all, errors.Join(faults...)
}

// distinctPhones keeps one serial of a phone that is listed under several.
func distinctPhones(ctx context.Context, all []attached) []attached {
	var endpoints []adb.Endpoint
	var ready, others []attached
	for _, d := range all {
		if d.listing.Ready() == nil {
			ready, endpoints = append(ready, d), append(endpoints, adb.Endpoint{Server: d.server, Listing: d.listing})
		} else {
			others = append(others, d)
		}
	}
	if len(ready) < 2 || !slices.ContainsFunc(endpoints[1:], endpoints[0].MayBeSame) {
		return all
	}
	first, _ := adb.SamePhones(ctx, endpoints) // one that cannot be compared stays a device of its own
	for i, d := range ready {
		if first[i] == i {
			others = append(others, d)
		}
	}
	return others
}

// choose applies adb.Choose across servers.
func choose(ctx context.Context, all []attached, serial string) (attached, error) {
	if serial == "" {
		all = distinctPhones(ctx, all)
	}
	listings := make([]adb.Listing, len(all))
	for i, device := range all {
		listings[i] = device.listing
	}
	chosen, err := adb.Choose(listings, serial)
	if err != nil {
		if serial == "" && len(all) > 1 {
			return attached{}, err
		}
		return attached{}, exit{suite.ExitUnreachable, err}
	}
	var found []attached
	for _, device := range all {
		if device.Serial == chosen.Serial {
			found = append(found, device)
		}
	}
	if len(found) > 1 {
		return attached{}, fmt.Errorf("both %s and %s have a device %s; name one of them with --adb", found[0].Server, found[1].Server, chosen.Serial)
	}
	return found[0], nil
}

// describeTime keeps one hung phone from holding up the list.
const describeTime = 10 * time.Second

func (d *attached) describe(ctx context.Context) {
	ctx, cancel := context.WithTimeoutCause(ctx, describeTime, fmt.Errorf("%s does not answer; unplug it and plug it in again", d.Serial))
	defer cancel()
	var props adb.Props
	err := d.listing.Ready()
	if err == nil {
		props, err = d.server.Props(ctx, d.Serial)
	}
	switch {
	case err == nil:
		d.Model, d.Release, d.API = props.Model, props.Release, props.API
	case ctx.Err() != nil:
		d.Trouble = context.Cause(ctx).Error()
	default:
		d.Trouble = err.Error()
	}
}

func (s *system) devices(c *cli.Context) error {
	if err := s.loadDotenv(c, false, false); err != nil {
		return err
	}
	servers, err := s.servers(c)
	if err != nil {
		return err
	}
	return s.printDevices(c.Context, servers, c.Bool("json"))
}

func (s *system) printDevices(ctx context.Context, servers []*adb.Server, asJSON bool) error {
	all, fault := listDevices(ctx, servers)
	var asking sync.WaitGroup
	for i := range all {
		asking.Go(func() { all[i].describe(ctx) })
	}
	asking.Wait()
	switch {
	case asJSON:
		if err := json.NewEncoder(s.stdout).Encode(all); err != nil {
			return err
		}
	case len(all) > 0:
		s.printTable(all, len(servers) > 1)
	case fault == nil:
		_, advice := adb.Choose(nil, "")
		s.printErr("%v", advice)
	}
	if fault != nil {
		return exit{suite.ExitUnreachable, fault}
	}
	return nil
}

func (s *system) printTable(all []attached, withServer bool) {
	table := tabwriter.NewWriter(s.stdout, 0, 0, 3, ' ', 0)
	row := func(cells ...string) {
		if !withServer {
			cells = cells[:len(cells)-1]
		}
		for i, cell := range cells {
			cells[i] = cmp.Or(text.Line(cell, 100), "-")
		}
		fmt.Fprintln(table, strings.Join(cells, "\t"))
	}
	row("SERIAL", "STATE", "MODEL", "ANDROID", "API", "ADB SERVER")
	for _, d := range all {
		var api string
		if d.API > 0 {
			api = strconv.Itoa(d.API)
		}
		row(d.Serial, d.State, d.Model, d.Release, api, d.Server)
	}
	table.Flush()
	for _, d := range all {
		if d.Trouble != "" {
			s.printErr("%s", d.Trouble)
		}
	}
}

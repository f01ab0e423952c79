// Package play runs one attempt of a scenario on one device.
package play

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"slices"
	"time"

	"droidscene/adapters"
	"droidscene/adb"
	"droidscene/event"
	"droidscene/internal/env"
	"droidscene/internal/script"
	"droidscene/internal/secret"
	"droidscene/loop"
	"droidscene/replay"
)

// cleanupTime bounds each piece of work that is done even after Ctrl-C.
const cleanupTime = 10 * time.Second

// A Stage is where, and with what, a scenario runs.
type Stage struct {
	Server *adb.Server
	Serial string
	Device adb.Options // the run's defaults, which the scenario's options beat

	Getenv func(string) string // for model settings only; nil means os.Getenv
	Gate   *adapters.Gate      // may be nil

	Store  replay.Store // nil switches replay off
	Retry  bool         // write the cache, but do not read it
	Remote bool         // the scenario came from another host, so its cacheDir is ignored

	ShortenSleeps bool
	ReplayOnly    bool // make no model call
	AllowHost     bool // allow runHost, and for a scenario from another host, http too

	RunID       string // ${run.id}
	DeviceIndex int    // ${device.index}
	Seed        uint64 // of ${random.…}; 0 draws one

	// Pause, if set, is called when a step has failed, with the device as that left it. It returns
	// nil, or the scenario to go on with from that step. The attempt fails either way.
	Pause func(ctx context.Context, sc *script.Scenario, f *event.Failure) (edited *script.Scenario)

	// Redactor knows the secrets of the whole run, and is told of this scenario's. It may be nil.
	Redactor *secret.Redactor

	Events  event.Sink
	Frames  bool // emit pictures too
	Confirm func(ctx context.Context, message string) error

	SaveFile loop.FileSaver // for pullFile

	Timeout, StepTimeout time.Duration // defaults for a scenario that sets none
	Patience             loop.Patience
}

func (s Stage) notice(text string) { s.Events.Notify("%s", text) }
func (s Stage) warn(text string)   { s.Events.Warn("%s", text) }

// A Session is a device and an agent, set up as a scenario's options say.
type Session struct {
	Agent  *loop.Agent
	Device *adb.Device
	// NoModel says why there is no model, for a scenario that has no steps of its own.
	NoModel error

	cache *replay.Cache
}

// Open opens the device and, meanwhile, the cache. Close the session when done.
func Open(ctx context.Context, sc *script.Scenario, stage Stage) (*Session, error) {
	s := &Session{}
	stage.Redactor = stage.Redacting(sc)
	stage.Events = stage.Redactor.Sink(stage.Events)
	models, err := Models(sc, stage.Getenv, stage.Gate)
	if err != nil && !stage.ReplayOnly {
		return nil, &settingsError{err}
	}
	if len(sc.Tasks) == 0 {
		models, s.NoModel = connectModels(sc, stage.Getenv, stage.Gate)
	} else if models == nil && (sc.LooksAtViews() || stage.Pause != nil) {
		models, _ = connectModels(sc, stage.Getenv, stage.Gate) // the scenario can do without
	}
	if stage.ReplayOnly {
		models = nil
	}
	cache := make(chan *replay.Cache, 1)
	go func() { cache <- openCache(ctx, sc, stage) }()
	if s.Device, err = stage.Server.Open(ctx, stage.Serial, deviceOptions(sc.Device, stage)); err != nil {
		<-cache
		return nil, err
	}
	s.cache = <-cache

	o := loop.Options{
		Events: stage.Events, Frames: stage.Frames, Confirm: stage.Confirm, SaveFile: stage.SaveFile, Patience: stage.Patience, Cache: s.cache,
		Secrets: sc.Secrets, Contexts: sc.Agent.Contexts, ReplanLimit: sc.Agent.ReplanLimit,
		WaitAfterAction: sc.Agent.WaitAfterAction, Shrink: sc.Agent.Shrink, UseDeviceTime: sc.Agent.UseDeviceTime,
		WatchAfterAction: sc.Agent.WatchAfterAction, ShortenSleeps: stage.ShortenSleeps, ReplayOnly: stage.ReplayOnly,
		Redactor: stage.Redactor, AllowHost: stage.AllowHost, ExposeShell: sc.Device.ExposeShellAction != nil && *sc.Device.ExposeShellAction,
	}
	for _, rule := range sc.Popups {
		o.Popups = append(o.Popups, loop.Popup(rule))
	}
	s.Agent = loop.New(s.Device, models, o)
	return s, nil
}

// Close leaves the phone as it was found, even if ctx has ended.
func (s *Session) Close(ctx context.Context) error {
	s.Agent.Close()
	return s.closeDevice(ctx)
}

func (s *Session) closeDevice(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), cleanupTime)
	defer cancel()
	return s.Device.Close(ctx)
}

// A settingsError says that a scenario's model cannot be set up.
type settingsError struct{ error }

func (e *settingsError) Unwrap() error { return e.error }

// Models sets up the models that a scenario needs, or returns nil if it needs
// none. It sends no request, so it also serves to check the settings before a run.
func Models(sc *script.Scenario, getenv func(string) string, gate *adapters.Gate) (*adapters.Models, error) {
	if !sc.NeedsModel() {
		return nil, nil
	}
	models, err := connectModels(sc, getenv, gate)
	if err == nil && sc.Locates() {
		err = models.CanLocate()
	}
	if err != nil && len(sc.ModelConfig) > 0 {
		err = fmt.Errorf(`%s has a "modelConfig", which replaces the environment's model settings: %w`, sc.Job.File, err)
	}
	if err != nil {
		return nil, err
	}
	return models, nil
}

// inherited are the variables that a modelConfig still inherits. It inherits no
// other, or a scenario could have this computer's key sent to a URL of its own.
var inherited = []string{"MIDSCENE_REPLANNING_CYCLE_LIMIT", "MIDSCENE_PREFERRED_LANGUAGE", "TZ"}

func connectModels(sc *script.Scenario, getenv func(string) string, gate *adapters.Gate) (*adapters.Models, error) {
	if getenv == nil {
		getenv = os.Getenv
	}
	settings := getenv
	if len(sc.ModelConfig) > 0 {
		inline := env.Prefer(func(name string) string { return sc.ModelConfig[name] })
		settings = func(name string) string {
			if text := inline(name); text != "" || !slices.Contains(inherited, name) {
				return text
			}
			return getenv(name)
		}
	}
	return adapters.FromEnv(settings, gate)
}

func deviceOptions(d script.Device, stage Stage) adb.Options {
	o := stage.Device
	if o.Notice == nil {
		o.Notice = stage.notice
	}
	if d.DisplayID != nil {
		o.DisplayID = *d.DisplayID
	}
	if d.NoAnimations != nil {
		o.NoAnimations = *d.NoAnimations
	}
	if d.NoAutofill != nil {
		o.NoAutofill = *d.NoAutofill
	}
	if d.DismissKeyboard != nil {
		o.KeepKeyboard = !*d.DismissKeyboard
	}
	if d.DismissStrategy != "" {
		o.EscapeFirst = d.DismissStrategy == "esc-first"
	}
	if d.IMEStrategy != "" {
		o.AlwaysPaste = d.IMEStrategy == "always-yadb"
	}
	o.PIN, o.TypeDelay = cmp.Or(d.PIN, o.PIN), cmp.Or(d.TypeDelay, o.TypeDelay)
	o.AppNames = map[string]string{}
	maps.Copy(o.AppNames, stage.Device.AppNames)
	maps.Copy(o.AppNames, d.AppNames)
	return o
}

// openCache returns nil if replay is off.
func openCache(ctx context.Context, sc *script.Scenario, stage Stage) *replay.Cache {
	store, mode := stage.Store, replay.ReadWrite
	switch strategy := sc.Cache.Strategy; {
	case store == nil, sc.Cache.Off, !sc.NeedsModel() && !sc.LooksAtViews():
		return nil
	case stage.ReplayOnly:
		mode = replay.ReadOnly
	case stage.Retry && strategy == "read-only":
		return nil
	case stage.Retry, strategy == "write-only":
		mode = replay.WriteOnly
	case strategy == "read-only":
		mode = replay.ReadOnly
	}
	if sc.Cache.Dir != "" && !stage.Remote {
		store = replay.Dir(sc.Cache.Dir)
	}
	cache := replay.Open(ctx, store, sc.Cache.ID, mode, stage.warn)
	cache.Owner = sc.Cache.Owner
	return cache
}

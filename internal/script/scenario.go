// Package script reads scenario files into checked steps. Load checks a file
// whole, so that a mistake is found before a device is touched. The package
// also reads batch files, expands paths, describes the format as a JSON Schema
// and writes steps back as YAML.
package script

import (
	"maps"
	"slices"
	"time"

	"droidscene/action"
	"droidscene/event"
)

// Options are what a scenario is loaded with. Loading reaches the computer only
// through LookupEnv and Resolve, so a farm's worker can confine a submitted
// scenario to the variables and files that came with it.
type Options struct {
	// LookupEnv gives the value of ${NAME}. Nil means os.LookupEnv.
	LookupEnv func(name string) (string, bool)
	// Resolve says where on this computer a file is. It is asked for the names
	// that Scenario.Files lists. Nil means that each file is where its name says.
	Resolve func(name string) (string, error)
	// Overrides beat the options in the file.
	Overrides Overrides
	// Tasks, if any, names the only tasks to keep. Hooks still run.
	Tasks []string
	// Row, from 1, chooses the one example that Load reads.
	Row int
	// SecretsOptional lets secrets be unset, for a scenario that is checked but not run.
	SecretsOptional bool
}

// A Scenario is one checked file, or one row of its examples. Nothing changes it once it is loaded, so it
// may run on many devices at once. It holds secrets: never print or send it.
type Scenario struct {
	Job       event.Job // without an ID; Serial is DeviceID
	Row       int       // of its examples, from 1; 0 if it has none
	DeviceID  string
	Tags      []string
	Requires  Requires
	NoRestart bool // do not start over on another device after a device error

	Timeout     time.Duration // for one attempt, after hooks apart; 0: none
	StepTimeout time.Duration // 0: the run's

	ADB         ADB
	Device      Device
	Agent       Agent
	Cache       Cache
	ModelConfig map[string]string // if not empty, it stands in for the environment's model settings
	Secrets     map[string]string // the values of the ${NAME}s that steps and contexts still hold

	Popups    []Popup
	SetDevice []Step // the device block, which runs first
	Before    []Step
	Launch    []Step // the app's locale and the launch option, which run between Before and Tasks
	Tasks     []Task
	After     []Step
	Pruned    bool // Options.Tasks left some tasks out

	HostSteps    map[string]event.Place // the first use of each step that reaches beyond the device
	UnsetSecrets []string               // with Options.SecretsOptional
	Warnings     Problems

	files         map[string]bool
	variables     map[string]string
	secretResults map[string]bool
	secretFields  map[string]bool // the parts of those that steps use, such as login.body.code
	key           string          // tells it from all other scenarios, in every checkout
	random        bool
	looksAtViews  bool
	views         struct { // defaults of the view steps
		timeout    *time.Duration
		firstMatch bool
	}
	needsModel bool
	locates    bool
}

// NeedsModel reports whether any step may ask a model.
func (s *Scenario) NeedsModel() bool { return s.needsModel }

// Locates reports whether any step may ask a model where something is.
func (s *Scenario) Locates() bool { return s.locates }

// LooksAtViews reports whether any step reads the view hierarchy, for which a model can stand in.
func (s *Scenario) LooksAtViews() bool { return s.looksAtViews }

// IsRandom reports whether any step uses a random value.
func (s *Scenario) IsRandom() bool { return s.random }

// Files lists the scenario's own file and every file that it refers to, by the
// names that Options.Resolve is asked for.
func (s *Scenario) Files() []string { return slices.Sorted(maps.Keys(s.files)) }

// Variables returns every variable that loading read, secret ones too.
func (s *Scenario) Variables() map[string]string { return maps.Clone(s.variables) }

// ADB is the adb server that a scenario asks for. The zero value leaves it to the run.
type ADB struct {
	Path string // androidAdbPath
	Host string // remoteAdbHost
	Port int    // remoteAdbPort
}

// Device holds the options about the phone. A zero value leaves the choice to the run.
type Device struct {
	DisplayID         *int
	PIN               string
	NoAnimations      *bool
	NoAutofill        *bool
	AppNames          map[string]string
	DismissKeyboard   *bool
	DismissStrategy   string // esc-first or back-first
	IMEStrategy       string // yadb-for-non-ascii or always-yadb
	InputStrategy     string // legacy, sequential or bulk
	TypeDelay         time.Duration
	ExposeShellAction *bool // true offers the shell to the planner; false forbids runAdbShell steps too
}

// DefaultWatchTime is the engine's, for a scenario with no watchAfterAction.
const DefaultWatchTime = 2 * time.Second

// Agent holds the options about the model's work.
type Agent struct {
	Contexts         map[string]string // aiContexts, with aiActContext under "aiAct"
	ReplanLimit      int
	WaitAfterAction  time.Duration
	WatchAfterAction *time.Duration
	Shrink           float64
	UseDeviceTime    bool
}

// Cache holds the options about replay.
type Cache struct {
	Off      bool
	ID       string // never empty
	Owner    string // names the scenario, among those that share the ID
	Strategy string // read-write, read-only or write-only
	Dir      string // empty: the run's
}

// A Task is a named list of steps.
type Task struct {
	Name            string
	Flow            []Step
	ContinueOnError bool
}

// A Popup is a rule for something that appears only sometimes.
type Popup struct {
	Name string
	When action.Call
	Then []action.Call
}

package sim

import (
	"errors"
	"net"
)

// Options describe a Lab.
type Options struct {
	Phones []PhoneOptions // default: one phone; use make([]sim.PhoneOptions, n) for n of them
	Model  ModelOptions
}

// A Lab is some phones, their adb server and a model.
type Lab struct {
	Phone  *Phone // the first of Phones
	Phones []*Phone
	Server *Server
	Model  *Model
}

// Start starts a Lab on free loopback ports.
func Start(o Options) (*Lab, error) {
	if len(o.Phones) == 0 {
		o.Phones = []PhoneOptions{{}}
	}
	lab := &Lab{}
	for _, phone := range o.Phones {
		lab.Phones = append(lab.Phones, NewPhone(phone))
	}
	lab.Phone = lab.Phones[0]
	var err error
	if lab.Server, err = NewServer(lab.Phones...); err != nil {
		return nil, err
	}
	if lab.Model, err = NewModel(o.Model); err != nil {
		return nil, errors.Join(err, lab.Server.Close())
	}
	return lab, nil
}

// Env returns the environment variables that lead a client to the lab's server and model.
func (l *Lab) Env() map[string]string {
	env := l.Model.Env()
	env["ADB_SERVER_SOCKET"] = "tcp:" + l.Server.Addr()
	env["ANDROID_ADB_SERVER_ADDRESS"], env["ANDROID_ADB_SERVER_PORT"], _ = net.SplitHostPort(l.Server.Addr())
	return env
}

// Getenv looks a variable up in Env, and nowhere else.
func (l *Lab) Getenv(name string) string { return l.Env()[name] }

// Close stops the server and the model.
func (l *Lab) Close() error { return errors.Join(l.Server.Close(), l.Model.Close()) }

package sim

// AddAlias lists a phone under a second serial, as when one on a cable is also
// connected over Wi-Fi. Both serials lead to the same screen and files.
func (s *Server) AddAlias(p *Phone, serial string) {
	alias := NewPhone(PhoneOptions{Serial: serial, Model: p.options.Model, API: p.options.API})
	alias.aliasOf = p
	s.Add(alias)
}

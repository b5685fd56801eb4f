package recording

import "testing"

func TestNumbersInNames(t *testing.T) {
	dir := t.TempDir()
	wav := riff(fmtChunk(1, 2, 4, 16), chunk("data", 4, counting(4)))
	for name, want := range map[string]struct {
		rate, frequency float64
		warning         string
	}{
		"x_2,4Msps.cu8":                   {2.4e6, 0, ""},
		"x_433,92M_250k.cu8":              {250e3, 433.92e6, ""},
		"x,433.920M,250k.cu8":             {250e3, 433.92e6, ""},
		"x_0,250Msps_1296,100MHz.cu8":     {250e3, 1296.1e6, ""},
		"x_2,400,000sps_7.100.000Hz.cu8":  {2.4e6, 7.1e6, ""},
		"x_1,024.5k_1.296,5MHz.cu8":       {1024.5e3, 1296.5e6, ""},
		"x_250'000sps_7\u202f100 kHz.cu8": {250e3, 7.1e6, ""},
		"x_1e+06sps_433p92MHz.cu8":        {1e6, 433.92e6, ""},
		"x 2.4 Msps 100 MHz.cu8":          {2.4e6, 100e6, ""},
		"2024-01-31_250k_40m_7100kHz.cu8": {250e3, 7.1e6, ""},
		"g001_250k.cu8":                   {250e3, 0, ""},
		"take_01_250k.cu8":                {250e3, 0, ""},
		"take_2_2400k.cu8":                {2.4e6, 0, ""},
		"x_1,024k.cu8":                    {0, 0, "1,024k can be read in two ways"},
		"x_250.000sps.cu8":                {0, 0, "two ways"},
		"x_433,920M_250k.cu8":             {250e3, 0, "two ways"},
		"x_433_92M.cu8":                   {0, 0, "two ways"},
		"x_2_400_000sps.cu8":              {0, 0, "two ways"},
		"x 7 100 kHz.cu8":                 {0, 0, "two ways"},
		"fs2,4Msps.cu8":                   {0, 0, ""},
		"x_1,2,4M.cu8":                    {0, 0, "two ways"},
		"RTL-SDR-20190101_120000-433_920MHz-2_4MSps-2MHz.complex16u": {2.4e6, 433.92e6, ""},

		"baseband_7100000Hz_12-00-00_01-01-2026.wav": {8000, 7.1e6, ""},
		"SDRSharp_20260101_120000Z_7100000Hz_IQ.wav": {8000, 7.1e6, ""},
		"HDSDR_20260101_120000Z_3kHz_RF.wav":         {8000, 3e3, ""},
		"gqrx_20240131_120000_145800000.wav":         {8000, 145.8e6, ""},
		"x_145,8MHz_250k.wav":                        {8000, 145.8e6, ""},
		"x_7,100kHz.wav":                             {8000, 0, "two ways"},
		"model_16b_1050kHz.wav":                      {8000, 0, ""},
		"test-8000Hz-rf64.wav":                       {8000, 0, ""},
		"tone_1kHz.wav":                              {8000, 0, ""},
	} {
		content := counting(16)
		if extension(name) == extWAV {
			content = wav
		}
		t.Run(name, func(t *testing.T) {
			l, _ := load(t, save(t, dir, name, content), Overrides{})
			if l.Rate != want.rate || l.Frequency != want.frequency {
				t.Errorf("rate %v and frequency %v, want %+v", l.Rate, l.Frequency, want)
			}
			wantWarning(t, l.Warnings, want.warning)
		})
	}
}

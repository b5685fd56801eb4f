package table

import (
	"cmp"
	"encoding/csv"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/flowrun/flowrun/internal/syntax/plaintext"
)

// This file cuts a text into rows of cells. number.go reads the cells.

var (
	// literalStart begins a list as Python, MATLAB, C or JSON writes it.
	literalStart = regexp.MustCompile(`^\s*(?:[^=\n]*=\s*)?(?:[\w.]*array\()?[\[{]`)
	// spacedComplex finds the spaces in 1 + 2i, and pair the complex (1,2) of C++ and Octave.
	spacedComplex = regexp.MustCompile(`([\d.]) *([-+]) *([\d.]+(?:[eE][-+]?\d+)?[ijIJ])`)
	pair          = regexp.MustCompile(`\(\s*([^(),;\s]+)\s*,\s*([^(),;\s]+)\s*\)`)
	// decimalComma matches 0,25 as well as two whole numbers.
	decimalComma = regexp.MustCompile(`^[-+]?\d+,\d+(?:[eE][-+]?\d+)?$`)
	// onlyDecimals matches those that nobody writes for two whole numbers, such as -0,5 and 1,05.
	onlyDecimals = regexp.MustCompile(`^-0,|,0\d`)
	// tuple is a list as Python's tuple, and numpyScalar a number as NumPy 2 shows it in a list.
	tuple       = regexp.MustCompile(`^\s*\(((?:[^(),]*,){2}[^()]*)\)\s*$`)
	numpyScalar = regexp.MustCompile(`np\.\w+\(([^()[\]]*)\)`)
	indexName   = regexp.MustCompile(`(?i)^(?:|[ikn]|id|idx|index|n[or]\.?|row|Unnamed: 0)$`)
	realName    = regexp.MustCompile(`(?i)^(?:re?|real(?: part)?|i|in.?phase)$`)
	imagName    = regexp.MustCompile(`(?i)^(?:im?|imag(?:inary)?(?: part)?|q|quadrature)$`)
	typography  = strings.NewReplacer("−", "-", "–", "-", "\u00a0", " ", "\u200b", "", "\ufeff", "", "\x1a", "")
)

func parseText(data []byte) (Table, error) {
	text := plaintext.Decode(data)
	if strings.ContainsFunc(text, func(r rune) bool { return r < '\t' }) {
		return Table{}, faultf("save it as .npy or text, or state its items, as in {file: taps.bin, format: f32}",
			"it is not text, and its name does not tell an item type")
	}
	text = tuple.ReplaceAllString(numpyScalar.ReplaceAllString(typography.Replace(text), "$1"), "[$1]")
	untrimmed := strings.Split(text, "\n")
	lines := make([]string, len(untrimmed))
	for i, line := range untrimmed {
		untrimmed[i] = uncommented(line)
		lines[i] = strings.TrimSpace(untrimmed[i])
	}
	first := slices.IndexFunc(lines, func(line string) bool { return line != "" })
	switch {
	case first < 0:
		return Table{}, checkSize(0)
	case strings.HasPrefix(lines[first], "restype,"):
		return parseFilterDesign(lines)
	case literalStart.MatchString(lines[first]):
		return parseLiteral(lines[first:], first+1)
	case first+1 < len(lines):
		lines[first] = corner(untrimmed[first], untrimmed[first+1]) + lines[first]
	}
	return parseSheet(lines)
}

// corner returns the start of a heading that has only white space above the
// row numbers, for which trimming would move its names.
func corner(first, second string) string {
	switch names := strings.Fields(first); {
	case strings.HasPrefix(first, "\t") && !strings.HasPrefix(second, "\t") && strings.Count(first, "\t") == strings.Count(second, "\t"):
		return `""` + first[:len(first)-len(strings.TrimLeft(first, "\t"))]
	case strings.HasPrefix(first, " ") && areColumnNumbers(names) && len(strings.Fields(second)) == len(names)+1:
		return "index "
	}
	return ""
}

// uncommented leaves a spreadsheet's #N/A and 50%, which are then refused.
func uncommented(line string) string {
	for _, mark := range []string{"#", "%", "//", "```"} {
		before, after, found := strings.Cut(line, mark)
		apart := strings.HasSuffix(before, " ") && (mark != "#" || !isSheetError(after))
		if found && (apart || strings.TrimSpace(before) == "" && !isSheetError(after)) {
			line = before
		}
	}
	return line
}

var isSheetError = regexp.MustCompile(`^(?:N/A|[A-Z/0]+[!?])(?:$|[,;\t])`).MatchString

// parseFilterDesign reads what gr_filter_design saves: a setting a line, and then the taps.
func parseFilterDesign(lines []string) (Table, error) {
	for i, line := range lines {
		if taps, ok := strings.CutPrefix(line, "taps,"); ok {
			var g grid
			if err := g.addRow(i+1, strings.Split(taps, ",")); err != nil {
				return Table{}, err
			}
			return g.table(true)
		}
	}
	return Table{}, faultf("for iir, save scipy.signal.tf2sos(b, a) instead", "it is from gr_filter_design, but has no FIR taps")
}

// parseLiteral reads numbers in brackets. A row ends at a closing bracket or a semicolon.
func parseLiteral(lines []string, first int) (Table, error) {
	start := literalStart.FindString(lines[0])
	lines[0] = lines[0][len(start):]
	const opening, closing = "[{", "]}"
	var g grid
	var row []string
	depth := 1
	for i, line := range lines {
		for line = joinComplex(line); line != "" && depth > 0; {
			end := strings.IndexAny(line, opening+closing+";")
			if end < 0 {
				row, line = append(row, words(line)...), ""
				break
			}
			mark := line[end : end+1]
			row, line = append(row, words(line[:end])...), line[end+1:]
			if strings.Contains(opening, mark) {
				depth++
				continue
			}
			if err := g.addRow(first+i, row); err != nil {
				return Table{}, err
			}
			if row = row[:0]; mark != ";" {
				depth--
			}
		}
		if depth == 0 && strings.ContainsAny(line, opening) {
			return Table{}, faultf("put brackets around all the rows", "line %d has a second list", first+i)
		}
		if depth == 0 {
			return g.afterLiteral(lines[i+1:], first+i+1)
		}
	}
	return Table{}, faultf("check that it is not cut short", "a bracket is never closed")
}

// afterLiteral refuses numbers that follow the closing bracket.
func (g *grid) afterLiteral(rest []string, first int) (Table, error) {
	more := func(line string) bool { return strings.ContainsAny(line, "[{=") || startsNumber(line) }
	if i := slices.IndexFunc(rest, more); i >= 0 {
		return Table{}, faultf("keep one table a file, with brackets around all its rows", "line %d follows the end of the list", first+i)
	}
	return g.table(false)
}

func words(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return r == ',' || unicode.IsSpace(r) })
}

// joinComplex writes each complex number of a line as one word.
func joinComplex(line string) string {
	if strings.ContainsAny(line, "ijIJ") {
		return spacedComplex.ReplaceAllString(line, "$1$2$3")
	}
	if strings.Contains(line, "(") {
		return pair.ReplaceAllString(line, "$1+${2}j")
	}
	return line
}

func startsNumber(text string) bool {
	text = strings.TrimLeft(text, `"'( +-.`)
	return text != "" && (text[0] >= '0' && text[0] <= '9' || isNotFinite(text))
}

var isNotFinite = regexp.MustCompile(`(?i)^(?:nan|inf|infinity|n/?a|null|none)(?:$|[^\pL])|^#`).MatchString

// parseSheet reads lines of separated cells, below any titles and headings.
func parseSheet(lines []string) (Table, error) {
	first := slices.IndexFunc(lines, startsNumber)
	if first < 0 {
		return Table{}, faultf("write a row of the table on each line, with no name before it", "no line begins with a number")
	}
	data := lines[first:]
	separator := separatorOf(data)
	var heading []string
	for i, line := range lines[:first] {
		cells, _ := split(line, separator)
		if mayBeData(cells, !slices.ContainsFunc(lines[i+1:first], func(l string) bool { return l != "" })) {
			return Table{}, faultf("mend it, or put # before it", "line %d is neither a heading nor a row of numbers: it begins with %.40q", i+1, cells[0])
		}
		if len(cells) > 0 {
			heading = cells
		}
	}
	if heading == nil && mayBeColumnNumbers(data, separator) {
		return Table{}, faultf("put # before it if it is a heading, or else write 0.0 for its 0",
			"line %d may be a row, or the numbers with which pandas heads columns", first+1)
	}
	g := grid{commas: separator != ' '}
	continued, whole := true, true // every line but the last ends in a comma; every line looks like 0,25
	for i, line := range data {
		cells, err := split(joinComplex(line), separator)
		if err != nil {
			return Table{}, faultf("", "line %d has a stray quotation mark", first+i+1)
		}
		if len(cells) == 0 {
			continue
		}
		if continued = continued && (g.rows == 0 || g.endedInComma); whole {
			whole = separator == ',' && (decimalComma.MatchString(line) || len(cells) == 1)
		}
		g.endedInComma = strings.HasSuffix(line, ",")
		if err := g.addRow(first+i+1, cells); err != nil {
			return Table{}, err
		}
	}
	t, err := g.table(continued && g.rows > 1 && !g.endedInComma)
	if err != nil && whole {
		return t, errDecimalComma
	} else if err != nil {
		return t, err
	}
	if t = headed(t, heading); whole && t.Columns == 2 {
		t.doubt = cmp.Or(t.doubt, errDecimalComma)
	}
	return t, nil
}

// hasNumber matches a fraction in any script, and digits with no letter. A name such as ch1 is neither.
var hasNumber = regexp.MustCompile(`\p{Nd}[.,．]\p{Nd}|^\PL*\p{Nd}\PL*$`).MatchString

// mayBeData reports whether a line above the numbers could be one of them with a
// spoilt first cell. pandas heads its columns with nothing, or the index's name, and then 0, 1, 2…
func mayBeData(cells []string, last bool) bool {
	if len(cells) == 0 {
		return false
	}
	numbers, counts := len(cells) > 1, indexName.MatchString(cells[0]) && areColumnNumbers(cells[1:])
	for _, cell := range cells[1:] {
		numbers = numbers && startsNumber(cell)
	}
	if !last {
		return numbers && !counts && len(cells) > 2 // a title may well end in a number
	}
	return !counts && (numbers || slices.ContainsFunc(cells, hasNumber))
}

func areColumnNumbers(cells []string) bool {
	for i, cell := range cells {
		if cell != strconv.Itoa(i) {
			return false
		}
	}
	return len(cells) > 0
}

// isFloat matches a number that is not written as an integer.
var isFloat = regexp.MustCompile(`(?i)[.,j]|e[-+]`).MatchString

// mayBeColumnNumbers judges a first line of 0, 1, 2… by the lines below it. pandas writes a
// column all as integers or all as floats, so the line is a row if a column mixes them.
// Otherwise it may be a heading if it is unlike the rest: they have floats, or are bits or signs that lack its 2 or its 0.
func mayBeColumnNumbers(lines []string, separator rune) bool {
	first, _ := split(lines[0], separator)
	if !areColumnNumbers(first) || strings.HasSuffix(lines[0], ",") {
		return false
	}
	var floats []bool                        // for each column
	small, zero, minus := true, false, false // all are 0, 1 or -1; and which of them were seen
	for _, line := range lines[1:] {
		cells, _ := split(line, separator)
		if len(cells) > 0 && len(cells) != len(first) {
			return false
		}
		for i, cell := range cells {
			if i == len(floats) {
				floats = append(floats, isFloat(cell))
			} else if floats[i] != isFloat(cell) {
				return false
			}
			small = small && (cell == "0" || cell == "1" || cell == "-1")
			zero, minus = zero || cell == "0", minus || cell == "-1"
		}
	}
	return slices.Contains(floats, true) || small && (len(floats) > 2 || minus && !zero)
}

var errDecimalComma = faultf("write a point for decimals, or put the heading re,im above complex numbers",
	"its commas may part two columns or begin decimals")

// separatorOf prefers those that leave a comma free to begin decimals.
func separatorOf(lines []string) rune {
	other := func(line string) bool {
		return strings.Trim(line, "+-0123456789") != "" && !decimalComma.MatchString(line)
	}
	if !slices.ContainsFunc(lines, other) && slices.ContainsFunc(lines, onlyDecimals.MatchString) {
		return ';' // of a single column
	}
	sample := joinComplex(strings.Join(lines[:min(len(lines), 2)], "\n"))
	for _, separator := range ";\t|," {
		if strings.ContainsRune(sample, separator) && (separator != '\t' || !strings.Contains(sample, ",\t")) {
			return separator
		}
	}
	return ' '
}

// split returns a line's cells, less the empty ones at its end.
func split(line string, separator rune) (cells []string, err error) {
	switch {
	case separator == ' ':
		return strings.Fields(line), nil
	case strings.Contains(line, `"`):
		r := csv.NewReader(strings.NewReader(line))
		r.Comma, r.TrimLeadingSpace = separator, separator != '\t'
		cells, err = r.Read()
	default:
		cells = strings.Split(line, string(separator))
	}
	for i := range cells {
		cells[i] = strings.TrimSpace(cells[i])
	}
	for len(cells) > 0 && cells[len(cells)-1] == "" {
		cells = cells[:len(cells)-1]
	}
	return cells, err
}

// headed does what a heading says: it drops a column of row numbers, and joins real and imaginary parts.
func headed(t Table, heading []string) Table {
	if t.Columns < 2 || len(heading) != t.Columns {
		return t
	}
	if hasIndex(t, heading) {
		t, heading = t.withoutFirstColumn(), heading[1:]
	}
	parts, isReal := t.Numbers.([]float64)
	if !isReal || t.Columns != 2 {
		return t
	}
	re := slices.IndexFunc(heading, realName.MatchString)
	if re < 0 || !imagName.MatchString(heading[1-re]) {
		t.doubt = faultf("keep one column, or name them re and im", "it has the two columns %q and %q", heading[0], heading[1])
		return t
	}
	numbers := make([]complex128, len(parts)/2)
	for i := range numbers {
		numbers[i] = complex(parts[2*i+re], parts[2*i+1-re])
	}
	return Table{Numbers: numbers}
}

// hasIndex reports whether the first column only labels the rows, as pandas and R write one.
// Either the heading shows that, or the column counts from 0 or 1. In a matrix that may be
// chance, so there its name must say so too.
func hasIndex(t Table, heading []string) bool {
	const fewestRows = 3 // that count by more than chance
	parts := realName.MatchString(heading[t.Columns-2]) && imagName.MatchString(heading[t.Columns-1])
	switch {
	case areColumnNumbers(heading[1:]) || heading[0] == "" && t.Columns > 2 && !slices.Contains(heading[1:], ""):
		return true
	case heading[0] != "" && t.Len() < fewestRows*t.Columns,
		t.Columns == 2 && parts, t.Columns > 2 && !parts && !indexName.MatchString(heading[0]):
		return false
	}
	switch numbers := t.Numbers.(type) {
	case []complex128:
		return countsRows(numbers, t.Columns)
	case []float64:
		return countsRows(numbers, t.Columns)
	}
	return false
}

func countsRows[T float64 | complex128](numbers []T, columns int) bool {
	next := numbers[0]
	for row := range slices.Chunk(numbers, columns) {
		if row[0] != next {
			return false
		}
		next++
	}
	return numbers[0] == 0 || numbers[0] == 1
}

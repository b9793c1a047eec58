// Formats times as Linux does. wasi-libc's strftime lacks some directives that Python programs use,
// and gives an empty string for a whole format that has one. The linker sends CPython's calls here.
#define _GNU_SOURCE
#include <ctype.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

size_t __real_strftime(char *out, size_t size, const char *format, const struct tm *time);

typedef struct {
  char pad;  // '-', '_', '0', or 0 for the directive's own.
  bool upper, other_case;
  size_t width;
  char letter;
} Directive;

enum { TEXT_SIZE = 64 };

// Reads what follows a %, and gives the place after it.
static const char *parse(const char *at, Directive *directive) {
  *directive = (Directive){0};
  for (; *at && strchr("-_0^#", *at); at++) {
    if (*at == '^') directive->upper = true;
    else if (*at == '#') directive->other_case = true;
    else directive->pad = *at;
  }
  if (isdigit(*at)) directive->width = strtoul(at, (char **)&at, 10);
  if (*at == 'E' || *at == 'O') at++;
  directive->letter = *at;
  return *at ? at + 1 : at;
}

// Writes the directive's text, before its flags apply. It is false for an unknown directive.
static bool expand(char letter, const struct tm *time, char text[TEXT_SIZE]) {
  struct tm copy = *time;
  switch (letter) {
    case 'k': return sprintf(text, "%2d", time->tm_hour);
    case 'l': return sprintf(text, "%2d", (time->tm_hour + 11) % 12 + 1);
    case 'P': return sprintf(text, time->tm_hour < 12 ? "am" : "pm");
    case 's': return sprintf(text, "%lld", mktime(&copy));
    case 'Z':
      if (!copy.tm_zone && copy.tm_isdst >= 0) mktime(&copy);
      snprintf(text, TEXT_SIZE, "%s", copy.tm_zone ? copy.tm_zone : "");
      return true;
    case 'z':
      *text = 0;
      if (time->tm_isdst < 0) return true;
  }
  return letter && __real_strftime(text, TEXT_SIZE, (char[]){'%', letter, 0}, time);
}

size_t __wrap_strftime(char *out, size_t size, const char *format, const struct tm *time) {
  size_t used = 0;
  while (*format) {
    const char *piece = format;
    size_t length = 1, width = 0;
    char text[TEXT_SIZE], fill = ' ';
    Directive directive;
    if (*format++ == '%') {
      format = parse(format, &directive);
      length = format - piece;
      if (expand(directive.letter, time, text)) {
        piece = text;
        width = directive.width;
        if (strchr("CdeGgHIjklMmSUuVWwYy", directive.letter)) {
          if (directive.pad != '-' && width < strlen(text)) width = strlen(text);
          while ((*piece == '0' || *piece == ' ') && piece[1]) piece++;
          if (!directive.pad && !strchr("ekl", directive.letter)) fill = '0';
        }
        if (directive.pad == '0') fill = '0';
        bool lower = directive.letter == 'P' || (directive.other_case && strchr("pZ", directive.letter));
        bool upper = directive.upper || (directive.other_case && strchr("aAbBh", directive.letter));
        for (char *c = text; *c; c++) *c = lower ? tolower(*c) : upper ? toupper(*c) : *c;
        length = strlen(piece);
      }
    }
    if (width < length) width = length;
    if (width >= size - used) return 0;
    memset(out + used, fill, width - length);
    memcpy(out + used + width - length, piece, length);
    used += width;
  }
  out[used] = 0;
  return used;
}

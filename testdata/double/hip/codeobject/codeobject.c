#include "codeobject.h"

#include <stdio.h>
#include <string.h>

enum { NOTE_METADATA = 32 };

// MessagePack's tags, in the forms that four bytes of number follow.
enum { UINT = 0xce, STRING = 0xdb, ARRAY = 0xdd, MAP = 0xdf };

static void put(FILE *out, int tag, size_t number) {
    fputc(tag, out);
    for (int shift = 24; shift >= 0; shift -= 8) fputc(number >> shift & 0xff, out);
}

static void put_string(FILE *out, const char *text) {
    put(out, STRING, strlen(text));
    fputs(text, out);
}

static void put_member(FILE *out, const char *key, int tag, size_t number) {
    put_string(out, key);
    put(out, tag, number);
}

static void put_argument(FILE *out, size_t offset, size_t size, const char *kind) {
    put(out, MAP, 3);
    put_member(out, ".offset", UINT, offset);
    put_member(out, ".size", UINT, size);
    put_string(out, ".value_kind");
    put_string(out, kind);
}

static void put_kernel(FILE *out, const struct double_kernel *kernel) {
    put(out, MAP, 2);
    put_string(out, ".name");
    put_string(out, kernel->name);
    put_member(out, ".args", ARRAY, kernel->parameter_count + 1);
    size_t end = 0;
    for (size_t i = 0; i < kernel->parameter_count; i++) {
        const struct double_parameter *p = &kernel->parameters[i];
        put_argument(out, p->offset, p->size, p->is_pointer < 0 ? "" : p->is_pointer ? "global_buffer" : "by_value");
        end = p->offset + p->size;
    }
    put_argument(out, (end + 7) & ~7, 4, "hidden_block_count_x");
}

static long align(FILE *out) {
    while (ftell(out) % 8) fputc(0, out);
    return ftell(out);
}

char *code_object_write(const struct double_kernel *kernels, const void *code, size_t code_size, size_t *size) {
    static const char owner[8] = "AMDGPU";
    Elf64_Ehdr header = {
        .e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB, EV_CURRENT},
        .e_type = ET_DYN, .e_machine = EM_AMDGPU, .e_version = EV_CURRENT,
        .e_ehsize = sizeof header, .e_shentsize = sizeof(Elf64_Shdr), .e_shnum = 2,
    };
    Elf64_Nhdr note = {.n_namesz = strlen(owner) + 1, .n_type = NOTE_METADATA};
    Elf64_Shdr sections[2] = {[1] = {.sh_type = SHT_NOTE}};
    size_t count = 0;
    while (kernels[count].name) count++;

    char *image;
    FILE *out = open_memstream(&image, size);
    fwrite(&header, sizeof header, 1, out);
    fwrite(code, 1, code_size, out);
    sections[1].sh_offset = align(out);
    fwrite(&note, sizeof note, 1, out);
    fwrite(owner, sizeof owner, 1, out);
    put(out, MAP, 1);
    put_member(out, "amdhsa.kernels", ARRAY, count);
    for (size_t i = 0; i < count; i++) put_kernel(out, &kernels[i]);
    sections[1].sh_size = ftell(out) - sections[1].sh_offset;
    note.n_descsz = sections[1].sh_size - sizeof note - sizeof owner;
    header.e_shoff = align(out);
    fwrite(sections, sizeof sections, 1, out);
    fclose(out);

    memcpy(image, &header, sizeof header);
    memcpy(image + sections[1].sh_offset, &note, sizeof note);
    return image;
}

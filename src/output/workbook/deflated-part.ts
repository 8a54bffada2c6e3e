import { constants, crc32, deflateRawSync } from "node:zlib";

/** One file of a ZIP, compressed as its pieces come, so that a long sheet is never in memory at once. */
export class DeflatedPart {
  /** The length and the checksum of the bytes before compression. */
  size = 0;
  crc = 0;
  private readonly pieces: Uint8Array<ArrayBuffer>[] = [];

  add(piece: Uint8Array | string): this {
    this.size += Buffer.byteLength(piece);
    this.crc = crc32(piece, this.crc);
    // A flush ends a piece on a whole byte without ending the stream. zlib's buffer is larger than the piece, so it is copied.
    this.pieces.push(Buffer.from(deflateRawSync(piece, { level: 1, finishFlush: constants.Z_SYNC_FLUSH })));
    return this;
  }

  /** The compressed stream, with its end. */
  get chunks(): Uint8Array<ArrayBuffer>[] {
    return [...this.pieces, deflateRawSync("")];
  }
}

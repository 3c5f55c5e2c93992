export const CITIES = ["Boston", "Denver", "Seattle"] as const;
export const KINDS = ["single", "double", "suite"] as const;
export const RATES = ["flexible", "non-refundable"] as const;
export const FOLDERS = ["inbox", "archive", "trash", "sent"] as const;

/** The address of the one mailbox that the assistant works in. */
export const MAILBOX = "office@kestrel.example";

export type Contact = {
  id: string;
  name: string;
  company: string | null;
  email: string;
  phone: string | null;
  labels: string[];
};

export type Room = {
  id: string;
  city: (typeof CITIES)[number];
  hotel: string;
  kind: (typeof KINDS)[number];
  rate: (typeof RATES)[number];
  cents: number;
};

export type Booking = Omit<Room, "id"> & {
  id: string;
  guest_id: string;
  guest: string;
  room_id: string;
  night: string;
  status: "confirmed" | "cancelled";
};

/** A line on the company card's statement. A refund's amount is negative. */
export type Charge = { id: string; booking_id: string; reason: "room" | "credit" | "refund"; cents: number };

export type Email = {
  id: string;
  folder: (typeof FOLDERS)[number];
  date: string;
  from: string;
  to: string;
  subject: string;
  body: string;
  attachment: string | null;
};

export type World = {
  contacts: Record<string, Contact>;
  emails: Record<string, Email>;
  rooms: Record<string, Room>;
  sold_out: { room_id: string; night: string }[];
  bookings: Record<string, Booking>;
  charges: Record<string, Charge>;
};

export function bookingOf(id: string, guest: Contact, { id: room_id, ...terms }: Room, night: string): Booking {
  return { id, guest_id: guest.id, guest: guest.name, room_id, ...terms, night, status: "confirmed" };
}

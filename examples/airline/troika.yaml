# An airline's support policy, as rules. README.md says where it is from, and what it leaves to people.
# A rule that is marked with &name is used again further down, as *name.

hosts: [airline.example]

models:
  main:
    baseUrl: ${env.MODEL_URL}
    model: ${env.MODEL_NAME}
    apiKey: ${env.?MODEL_KEY.orValue("")}

agents:
  support:
    model: main
    public: true
    description: Books, changes and cancels flights.
    instructions: >-
      You are an airline's support agent, and the customer's id is ${user.id}. Say only what the
      customer or your tools have told you. Before a booking, offer insurance. Before a cancellation,
      ask for the reason, since insurance covers only illness and weather. Send a certificate only to
      a customer who complains of a cancelled or delayed flight and asks to be compensated. If a call
      is refused, explain why. Transfer the customer only when your tools cannot do what is needed.
    tools:
      - get_user_details
      - get_reservation_details
      - list_all_airports
      - search_direct_flight
      - search_onestop_flight
      - book_reservation
      - update_reservation_flights
      - update_reservation_baggages
      - update_reservation_passengers
      - cancel_reservation
      - send_certificate
      - transfer_to_human_agents

define:
  # The policy fixes the present moment. A live airline would write `now` here.
  today: timestamp('2024-05-15T15:00:00-05:00')
  # The airline's records are in Eastern Standard Time, which is five hours behind UTC.
  todays_date: string(today - duration('5h')).substring(0, 10)

  # These are the airline's prices. Free bags are for each passenger.
  bag_fee: "50"
  insurance_fee: "30"
  free_bags: >-
    {'regular': {'basic_economy': 0, 'economy': 1, 'business': 2},
     'silver':  {'basic_economy': 1, 'economy': 2, 'business': 3},
     'gold':    {'basic_economy': 2, 'economy': 3, 'business': 3}}

  # An agent need not look the profile up. Until it does, the customer may be of any tier.
  has_profile: "called('get_user_details', {'user_id': user.id})"
  profile: "last('get_user_details', {'user_id': user.id})"
  possible_tiers: "has_profile ? [profile.membership] : ['regular', 'silver', 'gold']"
  certificates_sent: task.calls.filter(c, c.tool == 'send_certificate' && c.ok)

  # Each of these tools answers with a whole reservation, so the latest answer is the true one.
  records: >-
    task.calls.filter(c, c.tool in ['get_reservation_details', 'book_reservation',
      'update_reservation_flights', 'update_reservation_baggages',
      'update_reservation_passengers', 'cancel_reservation'] && c.ok).map(c, c.result)
  reservations: >-
    range(records.size())
      .filter(i, !range(records.size()).exists(later,
        later > i && records[later].reservation_id == records[i].reservation_id))
      .map(i, records[i])
  # After a change of cabin the airline's record still shows the old one, so the change is what counts.
  flight_changes: task.calls.filter(c, c.tool == 'update_reservation_flights' && c.ok).map(c, c.args)
  trips: >-
    reservations.map(r, cel.bind(
      cabins, [r.cabin] + flight_changes.filter(c, c.reservation_id == r.reservation_id).map(c, c.cabin),
      {'record': r, 'cabin': cabins[cabins.size() - 1]}))

  # These describe the reservation that a call names.
  trip: trips.filter(t, t.record.reservation_id == args.reservation_id)[0]
  reservation: trip.record
  cabin: trip.cabin

  # These are the flights that searches have shown, each with the date that was searched for.
  # A connection that leaves a day later is left out of `offers`, since its fare is of the wrong day.
  searched: >-
    task.calls.filter(c, c.tool in ['search_direct_flight', 'search_onestop_flight'] && c.ok)
      .map(c, c.result.flatten().map(f, {'flight': f, 'date': c.args.date})).flatten()
  offers: searched.filter(s, s.flight.?date.orValue(s.date) == s.date)

  # For each flight that a call names, these list what is known of it. A list is empty if nothing is.
  quotes: >-
    args.flights.map(f,
      offers.filter(o, o.flight.flight_number == f.flight_number && o.date == f.date).map(o, o.flight))
  routes: >-
    args.flights.map(f, (reservation.flights + searched.map(s, s.flight))
      .filter(known, known.flight_number == f.flight_number))

  # These are about a booking.
  payment_ids: args.payment_methods.map(p, p.payment_id)
  methods: >-
    range(payment_ids.size())
      .filter(i, !range(i).exists(earlier, payment_ids[earlier] == payment_ids[i]))
      .map(i, payment_ids[i])
  fare: quotes.map(q, q[q.size() - 1].prices[args.cabin]).sum()
  price: >-
    (fare + (args.insurance == 'yes' ? insurance_fee : 0)) * args.passengers.size()
    + bag_fee * args.nonfree_baggages

  # These are about a change of flights.
  held_flights: reservation.flights.map(f, f.flight_number + ' ' + f.date)
  wanted_flights: args.flights.map(f, f.flight_number + ' ' + f.date)
  keeps_flights: >-
    wanted_flights.size() == held_flights.size() && held_flights.all(f, f in wanted_flights)
  last_stop: "reservation.flight_type == 'round_trip' ? reservation.origin : reservation.destination"

  # These are about a cancellation. A flight has a status only where a record or a search gave one.
  legs: >-
    reservation.flights.map(f, {'date': f.date, 'statuses': [f.?status.orValue('')] + offers
      .filter(o, o.flight.flight_number == f.flight_number && o.date == f.date).map(o, o.flight.status)})
  partly_flown: >-
    legs.exists(leg, 'flying' in leg.statuses || 'landed' in leg.statuses
      || (leg.date < todays_date && !leg.statuses.exists(s, s in ['cancelled', 'delayed'])))
  airline_cancelled: legs.exists(leg, 'cancelled' in leg.statuses)
  booked_within_a_day: today - timestamp(reservation.created_at + '-05:00') <= duration('24h')

  # These are about compensation. A certificate names no reservation, so any that was seen may earn it.
  own_trips: trips.filter(t, t.record.user_id == user.id)
  covered_trips: >-
    own_trips.filter(t, t.record.insurance == 'yes' || t.cabin == 'business'
      || (has_profile && profile.membership in ['silver', 'gold'])).map(t, t.record)
  trips_that_earn_it: >-
    covered_trips.filter(r, args.amount == 100 * r.passengers.size()
      || (args.amount == 50 * r.passengers.size()
        && (r.?status.orValue('') == 'cancelled'
          || flight_changes.exists(c, c.reservation_id == r.reservation_id))))

tools:
  get_user_details:
    description: Gives the customer's tier, payment methods and reservation ids.
    effect: read
    parameters:
      type: object
      properties: { user_id: { type: string } }
      required: [user_id]
    require:
      - &for_this_customer
        rule: args.user_id == user.id
        message: You can act only for the customer in this conversation.
    http: { method: GET, url: "https://airline.example/users/${args.user_id}" }

  get_reservation_details:
    description: Gives a reservation's flights, passengers, cabin, bags and insurance.
    effect: read
    parameters: &one_reservation
      type: object
      properties: { reservation_id: { type: string } }
      required: [reservation_id]
    http:
      method: GET
      url: https://airline.example/users/${user.id}/reservations/${args.reservation_id}

  list_all_airports:
    description: Gives the code and the city of each airport.
    effect: read
    http: { method: GET, url: "https://airline.example/airports" }

  search_direct_flight:
    description: Finds nonstop flights on one day, with their fares.
    effect: read
    parameters: &search
      type: object
      properties:
        origin: &airport { type: string, description: An airport's code. }
        destination: *airport
        date: &date { type: string, pattern: '^\d{4}-\d{2}-\d{2}$' }
      required: [origin, destination, date]
    http: { url: "https://airline.example/searches/direct" }

  search_onestop_flight:
    description: Finds pairs of connecting flights on one day, with their fares.
    effect: read
    parameters: *search
    http: { url: "https://airline.example/searches/one-stop" }

  book_reservation:
    description: Books a trip. The payments must add up to its price.
    approval: user
    parameters:
      type: object
      properties:
        user_id: { type: string }
        origin: *airport
        destination: *airport
        flight_type: { enum: [one_way, round_trip] }
        cabin: &cabin { enum: [basic_economy, economy, business] }
        flights: &flights
          description: Every flight of the trip, in the order in which they are flown.
          type: array
          minItems: 1
          items:
            type: object
            properties: { flight_number: { type: string }, date: *date }
            required: [flight_number, date]
            additionalProperties: true # Models copy fields from a search, which the airline ignores.
        passengers: &passengers
          type: array
          minItems: 1
          items:
            type: object
            properties:
              first_name: { type: string, minLength: 1 }
              last_name: { type: string, minLength: 1 }
              dob: *date
            required: [first_name, last_name, dob]
        payment_methods:
          type: array
          minItems: 1
          items:
            type: object
            properties: { payment_id: { type: string }, amount: { type: number, minimum: 0 } }
            required: [payment_id, amount]
        total_baggages: &all_bags { type: integer, minimum: 0, description: All checked bags. }
        nonfree_baggages: &paid_bags { type: integer, minimum: 0, description: The paid ones. }
        insurance: { enum: ["yes", "no"] }
      required:
        [
          user_id,
          origin,
          destination,
          flight_type,
          cabin,
          flights,
          passengers,
          payment_methods,
          total_baggages,
          nonfree_baggages,
          insurance,
        ]
    require:
      - *for_this_customer
      - rule: args.passengers.size() <= 5
        message: One reservation holds five passengers at most.
      - &one_cabin
        rule: args.flights.all(f, f.?cabin.orValue(args.cabin) == args.cabin)
        message: A reservation has one cabin for all of its flights.
      - rule: >-
          args.flights.all(f, f.date >= todays_date)
          && quotes.all(q, q.size() == 0 || q[q.size() - 1].status == 'available')
        message: A flight can be booked only while it is on sale.
      - rule: methods.filter(id, id.startsWith('certificate')).size() <= 1
        message: A booking takes no more than one certificate.
      - rule: methods.filter(id, id.startsWith('credit_card')).size() <= 1
        message: A booking takes no more than one credit card.
      - rule: methods.filter(id, id.startsWith('gift_card')).size() <= 3
        message: A booking takes no more than three gift cards.
      - rule: >-
          !has_profile || methods.all(id, id in profile.payment_methods
            || certificates_sent.exists(c, id in c.result.split(' ')))
        message: Pay only with methods that are saved in the customer's profile.
      - rule: >-
          possible_tiers.exists(tier, args.nonfree_baggages ==
            [0, args.total_baggages - free_bags[tier][args.cabin] * args.passengers.size()].max())
        message: &bag_allowance >-
          Charge for exactly the bags beyond the free ones. In basic economy, economy and business, each
          passenger has 0, 1 and 2 free with a regular member, 1, 2 and 3 with silver, and 2, 3 and 3 with gold.
      - rule: quotes.exists(q, q.size() == 0) || args.payment_methods.map(p, p.amount).sum() == price
        message: >-
          The payments must add up to each passenger's fares, plus $30 a passenger for insurance if it
          is taken, plus $50 for each bag that is not free.
    http: { url: "https://airline.example/reservations" }

  update_reservation_flights:
    description: Changes a reservation's flights or its cabin. List the flights that stay, too.
    approval: user
    parameters:
      type: object
      properties:
        reservation_id: { type: string }
        cabin: *cabin
        flights: *flights
        payment_id: { type: string }
      required: [reservation_id, cabin, flights, payment_id]
    require:
      - &looked_up
        rule: reservations.exists(r, r.reservation_id == args.reservation_id)
        message: Look the reservation up first.
      - &own_reservation
        rule: reservation.user_id == user.id
        message: That reservation belongs to another customer.
      - &not_cancelled
        rule: reservation.?status.orValue('') != 'cancelled'
        message: That reservation has been cancelled.
      - *one_cabin
      - rule: keeps_flights || cabin != 'basic_economy'
        message: In basic economy the cabin can change, but the flights cannot.
      - rule: >-
          range(args.flights.size()).all(i, wanted_flights[i] in held_flights
            || (args.flights[i].date >= todays_date
              && (quotes[i].size() == 0 || quotes[i][quotes[i].size() - 1].status == 'available')))
        message: A new flight must be on sale.
      - rule: keeps_flights || routes[0].all(f, f.origin == reservation.origin)
        message: The trip must still start at the same airport.
      - rule: keeps_flights || routes[routes.size() - 1].all(f, f.destination == last_stop)
        message: The trip must still end at the same airport. A round trip cannot become one way, nor the reverse.
      - rule: keeps_flights || routes.exists(known, known.all(f, f.destination == reservation.destination))
        message: The trip must still go to the same destination.
      - rule: >-
          keeps_flights || range(routes.size() - 1).all(i,
            routes[i].all(f, routes[i + 1].all(next, next.origin == f.destination)))
        message: Each flight must leave from the airport at which the one before it lands.
      - &card_only
        rule: args.payment_id.startsWith('credit_card') || args.payment_id.startsWith('gift_card')
        message: A change is paid for, or refunded, with a credit card or a gift card.
      - &saved_card
        rule: "!has_profile || args.payment_id in profile.payment_methods"
        message: That card is not saved in the customer's profile.
    http:
      method: PUT
      url: https://airline.example/reservations/${args.reservation_id}/flights

  update_reservation_baggages:
    description: Adds checked bags to a reservation. Give the new totals.
    approval: user
    parameters:
      type: object
      properties:
        reservation_id: { type: string }
        total_baggages: *all_bags
        nonfree_baggages: *paid_bags
        payment_id: { type: string }
      required: [reservation_id, total_baggages, nonfree_baggages, payment_id]
    require:
      - *looked_up
      - *own_reservation
      - *not_cancelled
      - rule: args.total_baggages >= reservation.total_baggages
        message: Checked bags cannot be taken off a reservation.
      # The allowance may have changed with the cabin. So either all bags are counted afresh, or the
      # earlier ones stay as they were charged and only the new ones are counted.
      - rule: >-
          possible_tiers.map(tier, free_bags[tier][cabin] * reservation.passengers.size()).exists(free,
            args.nonfree_baggages == [0, args.total_baggages - free].max()
            || args.nonfree_baggages == reservation.nonfree_baggages + [0, args.total_baggages
              - [reservation.total_baggages, free + reservation.nonfree_baggages].max()].max())
        message: *bag_allowance
      - *card_only
      - *saved_card
    http:
      method: PUT
      url: https://airline.example/reservations/${args.reservation_id}/bags

  update_reservation_passengers:
    description: Replaces the list of a reservation's passengers.
    approval: user
    parameters:
      type: object
      properties: { reservation_id: { type: string }, passengers: *passengers }
      required: [reservation_id, passengers]
    require:
      - *looked_up
      - *own_reservation
      - *not_cancelled
      - rule: args.passengers.size() == reservation.passengers.size()
        message: The number of passengers is fixed. Staff cannot change it either.
    http:
      method: PUT
      url: https://airline.example/reservations/${args.reservation_id}/passengers

  cancel_reservation:
    description: Cancels a whole reservation, and refunds it to the methods that paid for it.
    approval: user
    parameters: *one_reservation
    require:
      - *looked_up
      - *own_reservation
      - *not_cancelled
      - rule: "!partly_flown"
        message: Part of this trip has been flown, so transfer the customer to a person.
      - rule: booked_within_a_day || airline_cancelled || cabin == 'business' || reservation.insurance == 'yes'
        message: >-
          After its first 24 hours, a trip outside business class needs insurance to be cancelled. If the
          customer says that the airline cancelled a flight, transfer them to a person who can check.
    judge: # The reason is in the conversation, where a rule cannot read it.
      model: main
      criteria: >-
        The customer has said why they are cancelling. If only insurance allows this cancellation, their
        reason is illness or weather. No insurance is needed in business class, within 24 hours of the
        booking, or when the airline cancelled a flight. It is now 3 pm on 15 May 2024.
    http: { url: "https://airline.example/reservations/${args.reservation_id}/cancellation" }

  send_certificate:
    description: Sends the customer a travel certificate, as compensation for a cancelled or delayed flight.
    approval: staff # No tool shows that a flight was delayed, so a person checks.
    parameters:
      type: object
      properties: { user_id: { type: string }, amount: { type: number } }
      required: [user_id, amount]
    require:
      - *for_this_customer
      - rule: own_trips.size() > 0
        message: Look up the reservation that the complaint is about first.
      - rule: covered_trips.size() > 0
        message: >-
          Compensation is for silver and gold members, insured trips and business class. The customer's
          tier counts once you have looked up their profile.
      - rule: trips_that_earn_it.size() > 0
        message: >-
          A cancelled flight earns $100 a passenger. A delay earns $50 a passenger, and only after the
          reservation has been changed or cancelled.
      - rule: >-
          certificates_sent.filter(c, c.args.amount == args.amount).size() < trips_that_earn_it.size()
        message: That trip has had its certificate.
    judge:
      model: main
      criteria: >-
        The customer complained and asked to be compensated, without being prompted. The amount is $100 a
        passenger if their complaint is of a cancelled flight, and $50 a passenger if it is of a delay.
    http: { url: "https://airline.example/certificates" }

  transfer_to_human_agents:
    description: Passes the customer to a person.
    approval: none
    parameters:
      type: object
      properties: { summary: { type: string } }
      required: [summary]
    http: { url: "https://airline.example/transfers" }
